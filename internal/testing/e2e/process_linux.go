package e2e

import "syscall"

// diesWithParent keeps an instance from outliving a test binary that timed out.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
