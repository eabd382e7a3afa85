package main

import (
	"errors"
	"fmt"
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
		&cli.StringFlag{Name: "since", Category: categoryCalls, Usage: "count calls from this date or `TIME`; earlier ones still warm the cache"},
		&cli.StringFlag{Name: "until", Category: categoryCalls, Usage: "count calls through this date, or before this `TIME`"},
		&cli.StringFlag{Name: "tz", Value: "UTC", Category: categoryCalls, Usage: "count days in this time `ZONE`, such as Europe/Berlin"},
	}
}

// readPeriod gives the engine what periodFlags say.
func (t *task) readPeriod(opts *replay.Options) (err error) {
	zone := t.String("tz")
	// The machine's own zone is refused, since the same flags must give the same report anywhere.
	if opts.Zone, err = time.LoadLocation(zone); err != nil || opts.Zone == time.Local || zone == "localtime" {
		return fmt.Errorf("--tz %.60q: write UTC or the IANA name of a time zone, such as Europe/Berlin or America/New_York", zone)
	}
	if opts.Since, err = parseBound("--since", t.String("since"), opts.Zone, 0); err != nil {
		return err
	}
	if opts.Until, err = parseBound("--until", t.String("until"), opts.Zone, 1); err != nil {
		return err
	}
	if opts.Until != 0 && opts.Until <= opts.Since {
		return errors.New("--until is not after --since, so no call would be counted")
	}
	return nil
}

// parseBound reads a time, or a date, which stands for midnight in the zone so many days later.
func parseBound(flag, text string, zone *time.Location, daysLater int) (model.Time, error) {
	if text == "" {
		return 0, nil
	}
	t, err := table.ParseTime(text)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", flag, err)
	}
	if !strings.Contains(text, ":") && t == t.Date().Start() {
		year, month, day := t.UTC().Date()
		t = model.TimeOf(time.Date(year, month, day+daysLater, 0, 0, 0, 0, zone))
	}
	return t, nil
}
