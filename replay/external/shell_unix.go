//go:build unix

package external

import (
	"context"
	"os/exec"
	"syscall"
)

// shell runs the command in a process group of its own, so that one signal ends all of it.
func shell(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// killOrphans ends what a command that has exited left running. Mostly there is nothing,
// which Kill takes for an error.
func killOrphans(cmd *exec.Cmd) { _ = cmd.Cancel() }
