package e2e

import "syscall"

// diesWithParent makes Linux kill a child process when the test binary exits, for example after a timeout.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
