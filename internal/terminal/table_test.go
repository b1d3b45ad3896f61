package terminal

import "testing"

func TestTableAlignsAndEscapes(t *testing.T) {
	table := Table{Header: []string{"", "max", "note"}, Align: "lr", Indent: " "}
	table.Add("主", "5", "a\x1bb")
	table.Add("  part", "1,200", "")
	want := "           max  note\n" +
		" 主          5  a\\x1bb\n" +
		"   part  1,200\n"
	if got := table.String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
