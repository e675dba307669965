package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func installed() int64 {
	var kilobytes uint64
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&kilobytes))); ok == 0 {
		return assumed
	}
	return int64(kilobytes) << 10
}
