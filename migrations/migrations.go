// Package migrations holds Weir's schema as numbered SQL files.
package migrations

import "embed"

// Files are applied in the order of their numbers, each once.
//
//go:embed *.sql
var Files embed.FS
