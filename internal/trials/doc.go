// Package trials holds the tests that belong to no one package: the layout,
// the scores on real mail, independent clients, crashes and faults.
package trials
