package dehydration

import (
	"context"
	"log/slog"
)

// riverLogger passes on River's warnings and errors, but not its account of routine work.
func riverLogger() *slog.Logger { return slog.New(warningsOnly{slog.Default().Handler()}) }

type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
