package store

var probeKey = K("probe")

// Probe fails if the file cannot be used. After a failed commit it tries
// another, or a server to which nobody writes would look broken for ever.
func (db *DB) Probe() error {
	if !db.Failing() {
		return db.View(func(*Tx) error { return nil })
	}
	return db.Update(func(tx *Tx) error {
		meta.Put(tx, probeKey, 0)
		return nil
	})
}
