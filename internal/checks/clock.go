package checks

import (
	"regexp"
	"strconv"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// blameClock tries the state with later dates. If that clears a symptom, it returns that trial, so that an expiry
// hides no other failure.
func blameClock(t trial) trial {
	renewed, hasPastDates := t.stored.renewed(time.Now())
	if !hasPastDates {
		return t
	}
	// The old version ran no upgrader on this state, so one that fails on a past date is the upgrade's fault.
	if _, err := migrated(t.target, t.kit.newProcess()); err != nil {
		return t
	}
	later := compareWithBare(try(t.with(renewed)))
	blamed := t.findings.blaming(byClock, func(f Finding) bool { return !later.findings.has(f) && later.clears(f) })
	expired := blamed.where(func(f Finding) bool { return f.cause == byClock })
	if len(expired) == 0 {
		return t
	}
	// Check has seen the real dates, so what it says only to the later ones is no fault.
	later.findings = later.findings.where(func(f Finding) bool { return f.Check != InputsAccepted || t.findings.has(f) })
	for _, f := range t.findings {
		if !f.isShared && !later.findings.has(f) { // the shim causes it, and only with the real dates
			f.Smallest = t.stored.State
			later = later.finding(f)
		}
	}
	return later.finding(expired...)
}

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
