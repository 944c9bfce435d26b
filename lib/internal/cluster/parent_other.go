//go:build !linux

package cluster

import "syscall"

// endsWithParent can do nothing here. A worker still ends when its input does.
func endsWithParent() *syscall.SysProcAttr { return nil }
