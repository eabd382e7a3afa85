package external

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
)

// shell runs the command as typed: cmd.exe does not undo the quoting that exec would add.
func shell(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + command + `"`}
	cmd.Cancel = func() error { return exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(cmd.Process.Pid)).Run() }
	return cmd
}

// killOrphans does nothing: once the command has exited, its id may be another program's.
func killOrphans(*exec.Cmd) {}
