//go:build !linux

package linalg

// PreferHugePages does nothing on this system.
func PreferHugePages(Matrix) {}
