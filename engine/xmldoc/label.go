package xmldoc

// WithoutLabel gives a file that reads, with no label, as data does with its own. A label beats
// the file's declaration, and so does the byte order mark that takes its place.
func WithoutLabel(data []byte, label string) ([]byte, error) {
	text, err := DecodeText(data, label)
	return append([]byte("\ufeff"), text...), err
}
