package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
)

// Both scripts ask the program itself for its commands and flags, and fall back on file names.
const (
	bashCompletion = `_replay() {
  local word=${COMP_WORDS[COMP_CWORD]} line=("${COMP_WORDS[@]:0:COMP_CWORD}")
  [[ $word == -* ]] && line+=("${word/#--/-}")
  COMPREPLY=($(compgen -W "$(SHELL=bash "${line[@]}" --generate-bash-completion 2>/dev/null)" -- "$word"))
}
complete -o default -F _replay replay
`
	zshCompletion = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands and flags in a shell",
		UsageText: "replay completion bash|zsh|fish",
		Description: `Example:
  source <(replay completion bash)
  replay completion fish | source`,
		Action: func(c *cli.Context) (err error) {
			script := map[string]string{"bash": bashCompletion, "zsh": zshCompletion}[c.Args().First()]
			if c.Args().First() == "fish" {
				if script, err = c.App.ToFishCompletion(); err != nil {
					return err
				}
			}
			if script == "" {
				return &model.UnknownNameError{What: "shell", Name: c.Args().First(), Valid: []string{"bash", "zsh", "fish"}}
			}
			_, err = fmt.Fprint(c.App.Writer, script)
			return err
		},
	}
}
