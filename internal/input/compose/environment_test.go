package compose

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/types"
	"github.com/google/go-cmp/cmp"

	"github.com/sentsim/sentsim/internal/input/disk"
)

func TestVariablesAreThoseOfTheLoader(t *testing.T) {
	const compose = `
name: shop
services:
  both:
    image: redis:${TAG}
    env_file: [a.env, sub/b.env, {path: none.env, required: false}]
    environment: {OWN: own, SHARED: own, EMPTY: "", SAVED: , UNSET: , IN_FILE: , FILLED: "${DERIVED}-${GIVEN}"}
  reversed: {image: redis, env_file: [sub/b.env, a.env], environment: [GIVEN, TAG=own]}
  plain: {image: redis, env_file: a.env}
`
	dir, given := t.TempDir(), map[string]string{"GIVEN": "given"}
	files := map[string][]byte{
		".env":      []byte("\ufeffTAG=7\r\nGIVEN=saved\nexport SAVED='a $TAG' # note\nDERIVED=\"${TAG}.$GIVEN\\n\"\nBARE\n"),
		"a.env":     []byte("SHARED=a\nIN_FILE=a\nEMPTY=a\nORDER=a\nTAG=a\nUSES=$OWN,$SHARED,$TAG,$ORDER,${NONE:-default}\nSAVED\nNOWHERE\n"),
		"sub/b.env": []byte("BEFORE=$ORDER\nORDER=b\nAFTER=$ORDER\n"),
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.Mkdir(filepath.Join(dir, "sub"), 0o755))
	for name, content := range files {
		check(os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	saved, err := dotenv.GetEnvFromFile(given, []string{filepath.Join(dir, ".env")})
	check(err)
	want, err := loader.LoadWithContext(t.Context(), types.ConfigDetails{
		WorkingDir: dir, Environment: types.Mapping(given).Clone().Merge(saved), ConfigFiles: []types.ConfigFile{{Filename: "compose.yaml", Content: []byte(compose)}},
	})
	check(err)
	if got := want.Services["both"].Environment["USES"]; got == nil || *got != "own,own,7,a,default" {
		t.Fatalf("the loader gives %v", want.Services["both"].Environment.ToMapping())
	}
	for _, name := range []string{"TAG", "SAVED", "UNSET", "ORDER", "OWN", "SHARED", "NONE"} {
		t.Setenv(name, "") // which puts it back afterwards
		check(os.Unsetenv(name))
	}
	for root, from := range map[string]disk.Disk{dir: {}, ".": disk.Holding(files)} {
		p := &project{disk: from}
		_, err := p.load([]File{{"compose.yaml", []byte(compose)}}, root, given)
		check(err)
		for name, service := range want.Services {
			got := p.Services[name]
			if diff := cmp.Diff(service.Environment, got.Environment); diff != "" || got.Image != service.Image {
				t.Errorf("%s in %s has the image %s and:\n%s", name, root, got.Image, diff)
			}
		}
	}
}

func TestHeldFilesRefuseAnIncludeInAnySpelling(t *testing.T) {
	for _, text := range []string{"include: [a.yaml]", `{"services": {}, "include": ["a.yaml"]}`, "  include:\n  - a.yaml"} {
		p := &project{disk: disk.Holding(map[string][]byte{"a.yaml": []byte(services)})}
		if _, err := p.load([]File{{"compose.yaml", []byte(text)}}, ".", nil); !errors.Is(err, errOtherFile) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
