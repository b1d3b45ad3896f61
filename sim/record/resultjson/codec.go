package resultjson

import (
	"cmp"
	"math"
	"reflect"
	"time"

	"github.com/sentsim/sentsim/sim/record"
)

// codec copies a value to and from a twin that encoding/json can take as it is. The twin has only the
// fields with a result or json tag, and its times are milliseconds. So a field is named in one place.
type codec struct {
	stored      reflect.Type
	store, load func(from, to reflect.Value)
}

var objectCodec = codecOf(reflect.TypeFor[object](), "")

// codecOf makes the codec of a type, for a field of some name.
func codecOf(t reflect.Type, name string) codec {
	const milli = float64(time.Millisecond)
	switch isTime := t == reflect.TypeFor[time.Duration](); {
	case isTime && (name == "t_ms" || name == "until_ms"):
		return converting(time.Duration.Milliseconds, func(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond })
	case isTime: // with its fraction, so that nothing is lost on the way through a file
		return converting(func(d time.Duration) float64 { return float64(d) / milli },
			func(ms float64) time.Duration { return time.Duration(math.Round(float64(ms * milli))) })
	case name == "master": // null if there is none
		return converting(orNull, func(s *string) string { return *cmp.Or(s, new("")) })
	case name == "lines": // never null
		return converting(func(lines []string) []string { return append([]string{}, lines...) }, func(lines []string) []string { return lines })
	case t.Kind() == reflect.Struct:
		return structCodec(t)
	case t.Kind() == reflect.Pointer:
		inner := codecOf(t.Elem(), "")
		return codec{reflect.PointerTo(inner.stored), throughPointer(inner.store), throughPointer(inner.load)}
	case t.Kind() == reflect.Slice:
		inner := codecOf(t.Elem(), "")
		return codec{reflect.SliceOf(inner.stored), eachItem(inner.store), eachItem(inner.load)}
	}
	set := func(from, to reflect.Value) { to.Set(from) }
	return codec{t, set, set}
}

func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func converting[T, Stored any](store func(T) Stored, load func(Stored) T) codec {
	return codec{reflect.TypeFor[Stored](), copying(store), copying(load)}
}

func copying[From, To any](convert func(From) To) func(from, to reflect.Value) {
	return func(from, to reflect.Value) {
		value, _ := reflect.TypeAssert[From](from)
		target, _ := reflect.TypeAssert[*To](to.Addr())
		*target = convert(value)
	}
}

func throughPointer(inner func(from, to reflect.Value)) func(from, to reflect.Value) {
	return func(from, to reflect.Value) {
		if !from.IsNil() {
			to.Set(reflect.New(to.Type().Elem()))
			inner(from.Elem(), to.Elem())
		}
	}
}

func eachItem(inner func(from, to reflect.Value)) func(from, to reflect.Value) {
	return func(from, to reflect.Value) {
		if !from.IsNil() {
			to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
			for i := range from.Len() {
				inner(from.Index(i), to.Index(i))
			}
		}
	}
}

// structCodec lifts the fields of embedded structs, and gives a failover its total time.
func structCodec(t reflect.Type) codec {
	var fields []reflect.StructField
	var paths [][]int
	var parts []codec
	add := func(goName, name string, path []int, part codec) {
		fields = append(fields, reflect.StructField{Name: goName, Type: part.stored, Tag: reflect.StructTag(`json:"` + name + `"`)})
		paths, parts = append(paths, path), append(parts, part)
	}
	for _, field := range reflect.VisibleFields(t) {
		if name := cmp.Or(field.Tag.Get("result"), field.Tag.Get("json")); name != "" {
			add(field.Name, name, field.Index, codecOf(field.Type, name))
		}
		if t == reflect.TypeFor[record.Failover]() && field.Name == "Start" {
			total := copying(func(f record.Failover) float64 { return float64(f.Time()) / float64(time.Millisecond) })
			add("Time", "time_ms", nil, codec{reflect.TypeFor[float64](), total, func(_, _ reflect.Value) {}})
		}
	}
	return codec{reflect.StructOf(fields), func(from, to reflect.Value) {
		for i, part := range parts {
			part.store(from.FieldByIndex(paths[i]), to.Field(i))
		}
	}, func(from, to reflect.Value) {
		for i, part := range parts {
			part.load(from.Field(i), to.FieldByIndex(paths[i]))
		}
	}}
}
