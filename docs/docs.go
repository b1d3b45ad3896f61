// Package docs holds the pages of the manual that sentsim itself shows.
package docs

import _ "embed"

// Course is the source of the playground's lessons.
//
//go:embed course.md
var Course string
