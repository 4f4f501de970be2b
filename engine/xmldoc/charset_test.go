package xmldoc

import (
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestEncodings(t *testing.T) {
	t.Parallel()
	little, big := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	for name, c := range map[string]struct {
		saved                 encoding.Encoding
		label, declared, text string
	}{
		"UTF-8":                        {unicode.UTF8, "", "utf-8", "é€😀"},
		"UTF-16, little-endian":        {little, "", "UTF-16", "é\uFFFD😀\uFFFD"},
		"UTF-16, big-endian":           {big, "utf-16", "UTF-16", "é€😀"},
		"UTF-16 with no mark":          {unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "", "UTF-16BE", "é€😀"},
		"Latin-1":                      {charmap.ISO8859_1, "", "ISO-8859-1", "éß"},
		"windows-1252":                 {charmap.Windows1252, "", "windows-1252", "é€“"},
		"saved again as UTF-16":        {little, "", "UTF-8", "é€"},
		"saved again as UTF-8":         {unicode.UTF8, "", "UTF-16", "é€"},
		"the mark beats the label":     {unicode.UTF8BOM, "iso-8859-1", "windows-1252", "é€"},
		"the label beats the document": {charmap.Windows1252, "Windows-1252", "UTF-8", "é€"},
		"ASCII that is really UTF-8":   {unicode.UTF8, "us-ascii", "UTF-8", "é€"},
	} {
		data, err := c.saved.NewEncoder().Bytes([]byte(`<?xml version="1.0" encoding="` + c.declared + "\"?>\r\n<a>" + c.text + "</a>"))
		if err != nil {
			t.Fatal(err)
		}
		if doc, err := Parse(data, c.label); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if Text(doc.Root()) != c.text || string(doc.Bytes()) != "<a>"+c.text+"</a>" {
			t.Errorf("%s: got %s", name, doc.Bytes())
		}
	}
}

func TestInvalidBytes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ input, label, cause string }{
		{"<a>\n\xE9</a>", "", "not valid UTF-8: save it as UTF-8, or declare the encoding"},
		{"<a>\n\xE9</a>", "US-ASCII", "declare the encoding"},
		{"<a>\n\xED\xA0\x80</a>", "utf8", "not valid UTF-8"},
		{"<a>\n\x81</a>", "windows-1252", "not valid windows-1252"},
		{"\xFF\xFE\xFD\xFF\n\x00\x00\xD8a\x00", "", "not valid utf-16le"},
		{"\xFE\xFF\x00\n\x00", "", "not valid utf-16be"},
	} {
		_, err := Parse([]byte(c.input), c.label)
		wantRefusal(t, c.input, err, 2, c.cause)
	}
	_, err := DecodeText([]byte("a"), "klingon")
	wantRefusal(t, "a", err, 1, `"klingon" is unknown`)
}
