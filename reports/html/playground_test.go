package html

import (
	"testing"
	"time"
)

func TestPlaygroundMainPath(t *testing.T) {
	u, p := visit(t, ServePlayground(t, ""), laptop)
	p.shoot("first")
	u.click(card("m1"))
	p.shoot("menu")
	u.press("\x1b")
	u.mainPath()
	u.seek(20 * time.Second)
	p.shoot("last")
}
