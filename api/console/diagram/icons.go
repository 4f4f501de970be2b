package diagram

// icons are stroked paths in a square of 16.
var icons = map[string]string{
	"in":       "M1 8h9M7 5l3 3-3 3M8 2h6v12H8",
	"out":      "M6 8h9M12 5l3 3-3 3M8 2H2v12h6",
	"call":     "M2 5h12M11 2l3 3-3 3M14 11H2M5 8l-3 3 3 3",
	"assign":   "M3 6h10M3 10h10",
	"check":    "M3 8.5l3.5 3.5L13 4.5",
	"empty":    "M3 8a5 5 0 1 0 10 0A5 5 0 1 0 3 8",
	"clock":    "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 5v3l2 2",
	"bolt":     "M9 1L3 9h5l-1 6 6-8H8z",
	"stop":     "M3 3l10 10M13 3L3 13",
	"undo":     "M5 2L2 5l3 3M2 5h8a4 4 0 0 1 0 8H6",
	"sequence": "M8 2v12M4 10l4 4 4-4",
	"flow":     "M2 3h12M4 3v10M8 3v10M12 3v10",
	"scope":    "M6 2H3v12h3M10 2h3v12h-3",
	"choice":   "M8 1l7 7-7 7-7-7z",
	"pick":     "M8 1l7 7-7 7-7-7zM6.5 8a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0",
	"loop":     "M13 5a6 6 0 1 0 1 4M13 1v4H9",
	"code":     "M5 4L1 8l4 4M11 4l4 4-4 4",
	"store":    "M2 4c0-3 12-3 12 0s-12 3-12 0v8c0 3 12 3 12 0V4",
	"play":     "M5.5 3.5v9L12.5 8z",
	"alert":    "M8 3v6M8 12.5v.5",
	"dash":     "M4 8h8",
}
