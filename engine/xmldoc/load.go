package xmldoc

// Loader finds the file that a location in the file from names, inside one bundle. It never
// fetches anything, and gives the same Source for the same file.
type Loader func(from, location string) (*Source, error)
