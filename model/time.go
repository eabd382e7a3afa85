package model

import "time"

// A Time is an instant, in microseconds since 1970 UTC. Unlike a time.Time it
// has no zone and is compared in one instruction. Traces hold times from 1970
// until just before MaxTime, so that the difference of any two is a time.Duration.
type Time int64

// MaxTime is the start of the year 2200.
const MaxTime Time = 7258118400e6

// TimeOf converts t, dropping what is finer than a microsecond.
func TimeOf(t time.Time) Time { return Time(t.UnixMicro()) }

// UTC converts t to the standard library's type.
func (t Time) UTC() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Add gives the instant d after t.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Microseconds()) }

// Sub gives the time from u to t.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t-u) * time.Microsecond }

// Date gives the UTC day of t.
func (t Time) Date() Date { return Date(t / microsPerDay) }

func (t Time) String() string { return t.UTC().Format(time.RFC3339Nano) }

// MarshalText writes t as RFC 3339 in UTC.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads RFC 3339.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339, string(text))
	*t = TimeOf(parsed)
	return err
}

// A Date is a UTC day, counted from 1970-01-01. Where a date is optional, zero
// means none.
type Date int32

const microsPerDay = 24 * 60 * 60 * 1e6

// Start gives the first instant of the day.
func (d Date) Start() Time { return Time(d) * microsPerDay }

func (d Date) String() string { return d.Start().UTC().Format(time.DateOnly) }

// MarshalText writes d as YYYY-MM-DD.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads YYYY-MM-DD.
func (d *Date) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.DateOnly, string(text))
	*d = TimeOf(parsed).Date()
	return err
}
