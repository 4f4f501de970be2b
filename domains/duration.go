package domains

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Duration is a length of time as users write it: 500ms, 30s, 5m, 7d or 1d12h.
type Duration time.Duration

var durationSyntax = regexp.MustCompile(`^(?:(\d{1,5})d)?(\d.*)?$`)

// UnmarshalText refuses a negative length, and a number with no unit other than 0.
func (d *Duration) UnmarshalText(text []byte) error {
	if parts := durationSyntax.FindStringSubmatch(string(text)); parts != nil && len(text) > 0 {
		days, _ := strconv.Atoi(parts[1])
		rest, err := time.ParseDuration(cmp.Or(parts[2], "0"))
		if sum := time.Duration(days)*day + rest; err == nil && sum >= 0 {
			*d = Duration(sum)
			return nil
		}
	}
	return fmt.Errorf("%q is not a duration; write a number and a unit, such as 500ms, 30s, 5m, 12h or 7d", text)
}

// MarshalText is the inverse of UnmarshalText.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d Duration) String() string {
	length := time.Duration(d)
	if length > 0 && length%day == 0 && length < 100000*day {
		return fmt.Sprintf("%dd", length/day)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(length.String())
}
