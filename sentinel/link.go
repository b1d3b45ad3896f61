package sentinel

// Conn is one connection.
type Conn struct{}
