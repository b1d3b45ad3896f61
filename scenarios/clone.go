package scenarios

import "reflect"

// Clone returns a deep copy.
func (s *Scenario) Clone() *Scenario { return new(deepCopy(*s)) }

// Clone returns a deep copy.
func (s Step) Clone() Step { return deepCopy(s) }

// deepCopy works by reflection, so that a new key of the format cannot be forgotten here. Unexported
// fields stay shared: they say where the scenario was read from, and never change.
func deepCopy[T any](value T) T {
	unshare(reflect.ValueOf(&value).Elem())
	return value
}

// unshare replaces all that v refers to with copies.
func unshare(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				unshare(field)
			}
		}
	case kind == reflect.Pointer && !v.IsNil():
		v.Set(copyValue(v.Elem()).Addr())
	case kind == reflect.Slice && !v.IsNil():
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	case kind == reflect.Map && !v.IsNil():
		copied := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			copied.SetMapIndex(key, copyValue(value))
		}
		v.Set(copied)
	}
}

func copyValue(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	unshare(copied)
	return copied
}
