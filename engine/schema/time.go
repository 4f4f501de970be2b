package schema

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// momentLayouts spell the date and time types, with a letter for each field.
var momentLayouts = [...]string{
	primitiveDateTime: "Y-M-DTh:m:s", primitiveDate: "Y-M-D", primitiveTime: "h:m:s", primitiveYearMonth: "Y-M",
	primitiveYear: "Y", primitiveMonthDay: "--M-D", primitiveDay: "---D", primitiveMonth: "--M",
}

const (
	yearDigitsMax     = 9 // with durationDigitsMax, keeps every count of seconds inside an int64
	durationDigitsMax = 18
	secondsPerDay     = 24 * 60 * 60
	zoneMax           = 14 * 60 * 60
)

// cursor reads a date, time or duration. Once it has failed, what it gives means nothing.
type cursor struct {
	rest   string
	failed bool
}

func (c *cursor) skip(b byte) bool {
	if c.rest == "" || c.rest[0] != b {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *cursor) require(ok bool) { c.failed = c.failed || !ok }

func (c *cursor) digits(least, most int) string {
	n := leadingDigits(c.rest)
	c.require(n >= least && n <= most)
	digits := c.rest[:n]
	c.rest = c.rest[n:]
	return digits
}

func (c *cursor) number(least, most int) (n int64) {
	for _, digit := range []byte(c.digits(least, most)) {
		n = n*10 + int64(digit-'0')
	}
	return n
}

// pair reads two digits.
func (c *cursor) pair() int {
	s := c.rest
	if len(s) < 2 || s[0]-'0' > 9 || s[1]-'0' > 9 {
		c.failed = true
		return 0
	}
	c.rest = s[2:]
	return int(s[0]-'0')*10 + int(s[1]-'0')
}

func (c *cursor) fraction() string {
	if !c.skip('.') {
		return ""
	}
	return strings.TrimRight(c.digits(1, len(c.rest)), "0")
}

// year counts as astronomers do: XML Schema 1.0 has no year 0, so its -0001 is 0 here.
func (c *cursor) year() int {
	negative := c.skip('-')
	padded := strings.HasPrefix(c.rest, "0") && leadingDigits(c.rest) > 4
	year := int(c.number(4, yearDigitsMax))
	if c.require(year != 0 && !padded); negative {
		return 1 - year
	}
	return year
}

func (c *cursor) zone() (offset int64, zoned bool) {
	if c.rest == "" || c.rest == "Z" {
		return 0, c.skip('Z')
	}
	negative := c.skip('-')
	c.require(negative || c.skip('+'))
	hours := c.pair()
	c.require(c.skip(':'))
	minutes := c.pair()
	offset = int64(hours*60+minutes) * 60
	if c.require(minutes < 60 && offset <= zoneMax); negative {
		offset = -offset
	}
	return offset, true
}

func (v *value) readMoment() bool {
	c := cursor{rest: v.text}
	year, month, day := 1972, 1, 1 // a leap year, for --02-29
	var clock int64
	for _, letter := range []byte(momentLayouts[v.typ.primitive]) {
		switch letter {
		case 'Y':
			year = c.year()
		case 'M':
			month = c.pair()
		case 'D':
			day = c.pair()
		case 'h', 'm', 's':
			field := c.pair()
			c.require(field < 60)
			if clock = clock*60 + int64(field); letter == 's' {
				v.number.fraction = c.fraction()
			}
		default:
			c.require(c.skip(letter))
		}
	}
	offset, zoned := c.zone()
	midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	c.require(month >= 1 && month <= 12 && midnight.Day() == day)
	c.require(clock < secondsPerDay || clock == secondsPerDay && v.number.fraction == "")
	if v.typ.primitive == primitiveTime {
		clock %= secondsPerDay
	}
	v.seconds, v.zoned = midnight.Unix()+clock-offset, zoned
	return !c.failed && c.rest == ""
}

// canonicalMoment is in UTC. A day or a longer span that begins at another hour there keeps a
// zone, between -11:59 and +12:00.
func (v *value) canonicalMoment() string {
	layout := momentLayouts[v.typ.primitive]
	at, zone := time.Unix(v.seconds, 0).UTC(), "Z"
	if !strings.Contains(layout, "h") {
		midnight := at.Add(12 * time.Hour).Truncate(24 * time.Hour)
		zone = at.In(time.FixedZone("", int(midnight.Sub(at).Seconds()))).Format("Z07:00")
		if !strings.Contains(layout, "D") && midnight.Day() != 1 {
			return v.text // only one zone begins a month at this instant
		}
		at = midnight
	}
	return v.format(layout, at, zone)
}

// spelled is the fields that one of the date and time types has of v, in UTC.
func (v *value) spelled(kind primitive) string {
	return v.format(momentLayouts[kind], time.Unix(v.seconds, 0).UTC(), "Z")
}

func (v *value) format(layout string, at time.Time, zone string) string {
	if !v.zoned {
		zone = ""
	}
	year := ""
	if at.Year() < 1 {
		year, layout = fmt.Sprintf("-%04d", 1-at.Year()), layout[1:]
	}
	return year + at.Format(goLayout.Replace(layout)) + v.number.point() + zone
}

var goLayout = strings.NewReplacer("Y", "2006", "M", "01", "D", "02", "h", "15", "m", "04", "s", "05")

// compareMoment orders one with a zone and one without only if every zone would agree
// (Datatypes, section 3.2.7.4).
func (v *value) compareMoment(other *value) (order int, ordered bool) {
	shifted := func(by int64) int {
		return cmp.Or(cmp.Compare(v.seconds+by, other.seconds), v.number.compare(other.number))
	}
	if v.zoned == other.zoned {
		return shifted(0), true
	}
	return shifted(0), shifted(-zoneMax) == shifted(zoneMax)
}

type durationUnit struct {
	letter          byte
	months, seconds int64
}

var (
	dateUnits = []durationUnit{{'Y', 12, 0}, {'M', 1, 0}, {'D', 0, secondsPerDay}}
	timeUnits = []durationUnit{{'H', 0, 3600}, {'M', 0, 60}, {'S', 0, 1}}
)

func (v *value) readDuration() bool {
	c := cursor{rest: v.text}
	negative := c.skip('-')
	c.require(c.skip('P') && c.rest != "")
	if v.readUnits(&c, dateUnits); c.skip('T') {
		c.require(c.rest != "")
		v.readUnits(&c, timeUnits)
	}
	if negative {
		v.months, v.seconds, v.number.negative = -v.months, -v.seconds, v.number.fraction != ""
	}
	return !c.failed && c.rest == ""
}

func (v *value) readUnits(c *cursor, units []durationUnit) {
	const monthsMax, secondsMax = 12e9, 1e18
	for _, unit := range units {
		if leadingDigits(c.rest) == 0 {
			return
		}
		next, fraction := *c, ""
		n := next.number(1, durationDigitsMax)
		if unit.letter == 'S' {
			fraction = next.fraction()
		}
		if next.skip(unit.letter) {
			*c = next
			c.require(n <= monthsMax/max(unit.months, 1) || unit.months == 0)
			c.require(n <= secondsMax/max(unit.seconds, 1))
			v.months, v.seconds, v.number.fraction = v.months+n*unit.months, v.seconds+n*unit.seconds, fraction
		}
	}
}

func (v *value) canonicalDuration() string {
	sign, months, seconds := "", v.months, v.seconds
	if months < 0 || seconds < 0 || v.number.negative {
		sign, months, seconds = "-", -months, -seconds
	}
	return fmt.Sprintf("%sP%dMT%d%sS", sign, months, seconds, v.number.point())
}

// compareDuration orders two only if they end in the same order from each of four dates
// (Datatypes, section 3.2.6.2).
func (v *value) compareDuration(other *value) (order int, ordered bool) {
	for i, from := range [...]struct{ year, month int64 }{{1696, 9}, {1697, 2}, {1903, 3}, {1903, 7}} {
		end := func(d *value) int64 {
			return time.Date(int(from.year+d.months/12), time.Month(from.month+d.months%12), 1, 0, 0, 0, 0, time.UTC).Unix() + d.seconds
		}
		this := cmp.Or(cmp.Compare(end(v), end(other)), v.number.compare(other.number))
		if i > 0 && this != order {
			return 0, false
		}
		order = this
	}
	return order, true
}
