package main

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // so that --tz works on a machine that has no zone files

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/replay"
)

func periodFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "since", Category: categoryCalls,
			Usage: "count calls from this month, date or `TIME`, or those of the last 30d or 4w; " +
				"earlier ones still warm the cache",
		},
		&cli.StringFlag{
			Name: "until", Category: categoryCalls,
			Usage: "count calls through this month or date, or before this `TIME`",
		},
		&cli.StringFlag{
			Name: "tz", Value: "UTC", Category: categoryCalls,
			Usage: "count days in this time `ZONE`, such as Europe/Berlin",
		},
	}
}

// readPeriod gives the engine what periodFlags say.
func (t *task) readPeriod(opts *replay.Options) (err error) {
	zone := t.String("tz")
	// The machine's own zone is refused, since the same flags must give the same report anywhere.
	if opts.Zone, err = time.LoadLocation(zone); err != nil || opts.Zone == time.Local || zone == "localtime" {
		return fmt.Errorf("--tz %.60q: write UTC or the IANA name of a time zone, "+
			"such as Europe/Berlin or America/New_York", zone)
	}
	// A period that is counted back has no start until the traces are open.
	if daysBack(t.String("since")) == 0 {
		if opts.Since, err = parseBound("--since", t.String("since"), opts.Zone, 0); err != nil {
			return err
		}
	}
	if opts.Until, err = parseBound("--until", t.String("until"), opts.Zone, 1); err != nil {
		return err
	}
	if opts.Until != 0 && opts.Until <= opts.Since {
		return errors.New("--until is not after --since, so no call would be counted")
	}
	return nil
}

var (
	countedBack = regexp.MustCompile(`^(?i)([1-9]\d{0,4})([dw])$`)
	// someLength also matches what is meant as a length of time, and is none that --since takes.
	someLength = regexp.MustCompile(`^(?i)[-+]?[\d.]+ ?[a-z]+$`)
)

// daysBack reads a length such as 30d or 4w. It gives zero for any other text.
func daysBack(text string) int {
	match := countedBack.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	n, _ := strconv.Atoi(match[1])
	if strings.EqualFold(match[2], "w") {
		return 7 * n
	}
	return n
}

// countBack gives a period such as --since 30d its start, now that the traces are open. The flag
// becomes that time, so that a shard's part carries it.
func (t *task) countBack(source model.Source, opts *replay.Options) error {
	text := t.String("since")
	if daysBack(text) == 0 {
		return nil
	}
	newest, err := model.Newest(t.Context, source)
	if err != nil {
		return err
	}
	if newest == 0 {
		return fmt.Errorf("--since %s counts back from the newest call, and no call has a date; leave it out", text)
	}
	opts.Since, _ = model.LastDays(newest, daysBack(text))
	if opts.Until != 0 && opts.Until <= opts.Since {
		return fmt.Errorf("--since %s counts back from the newest call, to %s, and --until is before that; give --since a date",
			text, opts.Since.UTC().In(opts.Zone).Format(time.DateOnly))
	}
	return t.Set("since", opts.Since.String())
}

// parseBound reads a time, a date or a month. The last two stand for their first midnight in the
// zone, or with a later of 1 for that of the day or month after.
func parseBound(flag, text string, zone *time.Location, later int) (model.Time, error) {
	if text == "" {
		return 0, nil
	}
	if month, ok := parseMonth(text); ok {
		return model.TimeOf(time.Date(month.Year(), month.Month()+time.Month(later), 1, 0, 0, 0, 0, zone)), nil
	}
	t, err := table.ParseTime(text)
	switch {
	case err != nil && someLength.MatchString(text) && flag == "--since":
		return 0, fmt.Errorf("--since %.50s: write whole days or weeks, such as 30d or 4w, or a month such as 2026-12", text)
	case err != nil && someLength.MatchString(text):
		return 0, fmt.Errorf("%s %.50s: write a month, a date or a time; only --since counts back", flag, text)
	case err != nil:
		return 0, fmt.Errorf("%s: %w", flag, err)
	}
	if !strings.Contains(text, ":") && t == t.Date().Start() {
		year, month, day := t.UTC().Date()
		t = model.TimeOf(time.Date(year, month, day+later, 0, 0, 0, 0, zone))
	}
	return t, nil
}

func parseMonth(text string) (month time.Time, ok bool) {
	month, err := time.Parse("2006-01", text)
	return month, err == nil && month.Year() >= 1970 && month.Before(model.MaxTime.UTC())
}
