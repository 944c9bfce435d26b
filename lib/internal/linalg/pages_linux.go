package linalg

import (
	"syscall"
	"unsafe"
)

// PreferHugePages advises the system to keep a new matrix on huge pages. A walk down
// its columns otherwise meets a new page in every row. It can raise the resident size.
func PreferHugePages(m Matrix) {
	const twoPages = 1 << 19 // values, among which one huge page must lie whole
	if len(m.Data) >= twoPages {
		_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&m.Data[0])), 8*len(m.Data)), syscall.MADV_HUGEPAGE) // only a hint
	}
}
