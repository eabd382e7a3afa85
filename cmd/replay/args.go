package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
)

// arrange puts a command line in the order that the parser needs: the command, its flags,
// then everything else. That lets flags stand before or after paths. It refuses an unknown
// flag with the nearest valid one.
func arrange(app *cli.App, args []string) ([]string, error) {
	quietUsageErrors(app)
	if args[len(args)-1] == "--generate-bash-completion" {
		return args, nil
	}
	flags, others := splitFlags(args[1:], switches(app.Flags, app.Commands))

	line, valid, below := args[:1:1], append(slices.Clone(app.Flags), cli.VersionFlag), app.Commands
	for len(others) > 0 {
		i := slices.IndexFunc(below, func(c *cli.Command) bool { return c.HasName(others[0]) })
		if i < 0 {
			break
		}
		line, valid, below, others = append(line, others[0]), below[i].Flags, below[i].Subcommands, others[1:]
	}
	if len(line) > 1 && len(below) > 0 && len(others) > 0 && others[0] != "help" {
		return nil, &model.UnknownNameError{What: line[1] + " command", Name: others[0], Valid: commandNames(below)}
	}
	if len(line) == 2 && len(others) > 0 {
		if err := refuseJob(app, line[1], others[0]); err != nil {
			return nil, err
		}
	}
	names := flagNames(append(slices.Clone(valid), cli.HelpFlag))
	command := strings.Join(append([]string{app.Name}, line[1:]...), " ")
	for _, flag := range flags {
		if name := flagName(flag[0]); !slices.Contains(names, name) {
			return nil, fmt.Errorf("%w (see \"%s --help\")",
				&model.UnknownNameError{What: "flag", Name: name, Valid: shownFlagNames(valid)}, command)
		} else if name == "--help" || name == "-h" {
			return append(line, name), nil
		}
		line = append(line, flag...)
	}
	if len(others) > 0 {
		line = append(append(line, "--"), others...)
	}
	return line, refuseRepeats(command, flags, valid)
}

// notOverridden lists the flags of which a second reads as "and this too". The parser keeps only
// the last, which suits a flag such as --format, but here would drop what was asked for.
var notOverridden = []string{"by", "cluster", "session", "against", "budget", "require", "calibration", "ledger", "gate-cmd"}

func refuseRepeats(command string, given [][]string, valid []cli.Flag) error {
	for _, flag := range valid {
		name := flag.Names()[0]
		if _, repeats := flag.(*cli.StringSliceFlag); repeats || !slices.Contains(notOverridden, name) {
			continue
		}
		isIt := func(f []string) bool { return flagName(f[0]) == "--"+name }
		if first := slices.IndexFunc(given, isIt); first >= 0 && slices.ContainsFunc(given[first+1:], isIt) {
			remedy := "run it once for each"
			if name == "by" {
				remedy += `, or use "replay bill", which takes three`
			}
			return fmt.Errorf(`"%s" takes one --%s; %s`, command, name, remedy)
		}
	}
	return nil
}

// splitFlags parts the flags, each with its value, from the other arguments.
func splitFlags(args, switches []string) (flags [][]string, others []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return flags, append(others, args[i+1:]...)
		case len(arg) < 2 || arg[0] != '-':
			others = append(others, arg)
		case strings.Contains(arg, "=") || slices.Contains(switches, flagName(arg)):
			flags = append(flags, args[i:i+1])
		case i == len(args)-1:
			// Its value is missing, which the parser reports only if nothing follows it.
			return append(flags, args[i:]), nil
		default:
			flags = append(flags, args[i:i+2])
			i++
		}
	}
	return flags, others
}

// switches lists the flags, of any command, that take no value.
func switches(flags []cli.Flag, commands []*cli.Command) []string {
	withBuiltin := slices.Concat(flags, []cli.Flag{cli.HelpFlag, cli.VersionFlag})
	names := flagNames(slices.DeleteFunc(withBuiltin, func(f cli.Flag) bool {
		_, isSwitch := f.(*cli.BoolFlag)
		return !isSwitch
	}))
	for _, c := range commands {
		names = append(names, switches(c.Flags, c.Subcommands)...)
	}
	return names
}

// flagName spells a flag as help does: one dash for a letter, two for a word.
func flagName(arg string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func flagNames(flags []cli.Flag) (names []string) {
	for _, flag := range flags {
		for _, name := range flag.Names() {
			names = append(names, flagName(name))
		}
	}
	return names
}

// shownFlagNames leaves out the hidden flags, which a command has only in order to refuse them.
func shownFlagNames(flags []cli.Flag) []string {
	return flagNames(append((&cli.Command{Flags: flags}).VisibleFlags(), cli.HelpFlag))
}

func commandNames(commands []*cli.Command) (names []string) {
	for _, c := range commands {
		names = append(names, c.Name)
	}
	return names
}

// quietUsageErrors keeps the parser from burying a one-line error under a page of help.
func quietUsageErrors(app *cli.App) {
	app.OnUsageError = func(c *cli.Context, err error, _ bool) error {
		return fmt.Errorf("%w (see \"%s --help\")", err, c.Command.HelpName)
	}
	for queue := slices.Clone(app.Commands); len(queue) > 0; queue = queue[1:] {
		queue[0].OnUsageError, queue[0].HideHelpCommand = app.OnUsageError, len(queue[0].Subcommands) == 0
		queue = append(queue, queue[0].Subcommands...)
	}
}

// repeatedName matches the second copy of its name by which a flag's help shows that it repeats.
var repeatedName = regexp.MustCompile(` \[ -[^\t]* \]\t`)

// namedOnce marks a flag that repeats with three dots, since the copy of its name would push
// every description far to the right.
func namedOnce(describe cli.FlagStringFunc) cli.FlagStringFunc {
	return func(f cli.Flag) string { return repeatedName.ReplaceAllString(describe(f), " ...\t") }
}

// refuseFlags gives hidden flags of the same names, which end a command by saying why it does
// not take them. That is more help than calling them unknown.
func refuseFlags(why string, flags ...cli.Flag) (refused []cli.Flag) {
	for _, flag := range flags {
		name := flag.Names()[0]
		err := fmt.Errorf("--%s %s", name, why)
		switch flag.(type) {
		case *cli.BoolFlag:
			flag = &cli.BoolFlag{Name: name, Hidden: true, Action: func(*cli.Context, bool) error { return err }}
		case *cli.StringSliceFlag:
			flag = &cli.StringSliceFlag{Name: name, Hidden: true, Action: func(*cli.Context, []string) error { return err }}
		default:
			flag = &cli.StringFlag{Name: name, Hidden: true, Action: func(*cli.Context, string) error { return err }}
		}
		refused = append(refused, flag)
	}
	return refused
}

// without leaves out the flags of some names.
func without(flags []cli.Flag, names ...string) []cli.Flag {
	return slices.DeleteFunc(flags, func(f cli.Flag) bool { return slices.Contains(names, f.Names()[0]) })
}
