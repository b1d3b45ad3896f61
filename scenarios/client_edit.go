package scenarios

import (
	"errors"
	"slices"
)

// RestartedClient gives the settings of an application that is deployed again, from those that it had.
func (p *Plan) RestartedClient(node int, config ClientConfig, boot *Boot) ClientConfig {
	if boot.WipeDisk || boot.OriginalConfig {
		config = *p.Nodes[node].Client
	}
	for _, name := range sortedKeys(boot.Set) {
		_ = p.editClient(&config, name, boot.Set[name]) // a step for a whole host also holds the servers' edits
	}
	return config
}

func (p *Plan) editClient(config *ClientConfig, name, value string) error {
	if name = canonicalName(name); !slices.Contains([]string{"username", "password", "sentinels"}, name) {
		return errors.New("a restart can change only a client's username, password and sentinels")
	}
	if _, err := clientSettings.set(config, p.Version, name, value); err != nil {
		return err
	}
	for _, sentinel := range config.Sentinels {
		if _, err := p.node(sentinel, sentinelNode); err != nil {
			return err
		}
	}
	return nil
}
