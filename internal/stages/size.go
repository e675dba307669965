package stages

import "reflect"

// SizeOf estimates the memory that value keeps alive.
func SizeOf(value any) int64 { return reachable(reflect.ValueOf(value), map[uintptr]bool{}) }

// reachable counts the bytes behind v's slices, strings, maps and pointers.
func reachable(v reflect.Value, seen map[uintptr]bool) (bytes int64) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if v.IsNil() || seen[v.Pointer()] {
			return 0
		}
		seen[v.Pointer()] = true
	}
	switch v.Kind() {
	case reflect.String:
		return int64(v.Len())
	case reflect.Pointer, reflect.Interface:
		return reachable(v.Elem(), seen)
	case reflect.Struct:
		for i := range v.NumField() {
			bytes += reachable(v.Field(i), seen)
		}
	case reflect.Array:
		for i := range v.Len() {
			bytes += reachable(v.Index(i), seen)
		}
	case reflect.Slice:
		element := v.Type().Elem()
		bytes = int64(v.Len()) * int64(element.Size())
		if element.Kind() > reflect.Complex128 { // the kinds up to here are plain numbers
			for i := range v.Len() {
				bytes += reachable(v.Index(i), seen)
			}
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			bytes += int64(key.Type().Size()+value.Type().Size()) + reachable(key, seen) + reachable(value, seen)
		}
	}
	return bytes
}
