package checks

import (
	"regexp"
	"strconv"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

var date = regexp.MustCompile(`^((?:19|2\d)\d\d)(-\d\d-\d\d([T ]\d\d:\d\d.*)?)$`)

// renewed moves all dates by the same number of years, so that each is over a year away, and keeps their format. A
// date with no time of day may be the name of an API version, and a Unix time may be a size. So those count only in
// outputs that no input gives.
func (s Stored) renewed(now time.Time) (_ Stored, hasPastDates bool) {
	target := now.Year() + 2 // providers renew early
	earliest := target
	s.editDates(func(year int) int {
		earliest = min(earliest, year)
		return year
	})
	const leapCycle = 4
	years := (target - earliest + leapCycle - 1) / leapCycle * leapCycle
	return s.editDates(func(year int) int { return year + years }), years > 0
}

func (s Stored) editDates(edit func(year int) int) Stored {
	const firstUnixTime, lastUnixTime = 1e9, 4e9
	inputs := s.Inputs
	leaf := func(path resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
		isComputed := value.IsNull(value.Get(inputs, path))
		switch inner := v.V.(type) {
		case string:
			if parts := date.FindStringSubmatch(inner); parts != nil && (isComputed || parts[3] != "") {
				year, _ := strconv.Atoi(parts[1]) // four digits
				return resource.NewProperty(strconv.Itoa(edit(year)) + parts[2])
			}
		case float64:
			if isComputed && firstUnixTime < inner && inner < lastUnixTime {
				at := time.Unix(int64(inner), 0).UTC()
				return resource.NewProperty(float64(at.AddDate(edit(at.Year())-at.Year(), 0, 0).Unix()))
			}
		}
		return v
	}
	s.Inputs = value.Map(resource.NewProperty(s.Inputs), leaf).ObjectValue()
	s.Outputs = value.Map(resource.NewProperty(s.Outputs), leaf).ObjectValue()
	return s
}
