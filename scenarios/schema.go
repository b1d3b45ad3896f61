package scenarios

import "encoding/json"

// Schema returns a JSON Schema of the scenario format, for editors. It describes each key's usual
// spelling; the reader takes more spellings, and Resolve checks more.
func Schema() []byte {
	root := *scenarioForm.schema
	root.Dialect, root.Title = "https://json-schema.org/draft/2020-12/schema", "sentsim scenario"
	root.Defs = map[string]*schema{
		"sentinel": sentinelDirectives.schema(),
		"redis":    dataDirectives.schema(),
		"client":   clientSettings.schema(),
	}
	text, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		panic(err)
	}
	return append(text, '\n')
}

// schema is the part of JSON Schema that the format needs.
type schema struct {
	Dialect              string             `json:"$schema,omitempty"`
	Title                string             `json:"title,omitempty"`
	Description          string             `json:"description,omitempty"`
	Ref                  string             `json:"$ref,omitempty"`
	Type                 types              `json:"type,omitempty"`
	Enum                 []string           `json:"enum,omitempty"`
	Pattern              string             `json:"pattern,omitempty"`
	Minimum              *int64             `json:"minimum,omitempty"`
	Maximum              *int64             `json:"maximum,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	MinItems             int                `json:"minItems,omitempty"`
	MaxItems             int                `json:"maxItems,omitempty"`
	Required             []string           `json:"required,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	PatternProperties    map[string]*schema `json:"patternProperties,omitempty"`
	AdditionalProperties json.Marshaler     `json:"additionalProperties,omitempty"`
	AnyOf                []*schema          `json:"anyOf,omitempty"`
	OneOf                []*schema          `json:"oneOf,omitempty"`
	Not                  *schema            `json:"not,omitempty"`
	Defs                 map[string]*schema `json:"$defs,omitempty"`
}

type types []string

// subschema lets a schema stand where false may too.
type subschema struct{ of *schema }

func (s subschema) MarshalJSON() ([]byte, error) {
	if s.of == nil {
		return []byte("false"), nil
	}
	return json.Marshal(s.of)
}

var (
	nothing = subschema{}

	textSchema   = &schema{Type: types{"string", "number"}}
	wordsSchema  = &schema{Type: types{"string", "number", "array"}, Items: textSchema}
	pairSchema   = &schema{Type: types{"array"}, Items: textSchema, MinItems: 2, MaxItems: 2}
	switchSchema = anyOf(&schema{Type: types{"boolean"}}, &schema{Enum: []string{"yes", "no"}})
	sizeSchema   = &schema{Type: types{"string", "integer"}, Pattern: `^[0-9]+[kKmMgG]?[bB]?$`, Minimum: new(int64(0))}
	chanceSchema = &schema{Type: types{"string", "number"}, Pattern: `^[0-9.]+ ?%$`, Minimum: new(int64(0)), Maximum: new(int64(1))}

	durationSchema = &schema{
		Type: types{"string", "integer"}, Pattern: `^[-+]?(0|([0-9.]+ ?(ns|us|µs|ms|s|m|h|d) ?)+)$`,
		Minimum: new(int64(0)), Maximum: new(int64(0)), // the only number that needs no unit
	}
)

func anyOf(choices ...*schema) *schema {
	if len(choices) == 1 {
		return choices[0]
	}
	return &schema{AnyOf: choices}
}

func mappingSchema(values *schema) *schema {
	return &schema{Type: types{"object", "null"}, AdditionalProperties: subschema{values}}
}

func (s *schema) saying(description string) *schema {
	described := *s
	described.Description = description
	return &described
}
