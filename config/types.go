package config

import (
	"errors"
	"net/netip"
	"regexp"
	"slices"
	"time"
)

// MB is a size in mebibytes.
type MB int

// Bytes returns the size in bytes.
func (m MB) Bytes() int64 { return int64(m) << 20 }

// Duration is a length of time, written as 250ms, 90s, 12h or 7d.
type Duration time.Duration

// Std returns d as the standard library has it.
func (d Duration) Std() time.Duration { return time.Duration(d) }

var (
	daysAndRest = regexp.MustCompile(`^(?:(\d+(?:\.\d+)?)d)?(.*)$`)
	errDuration = errors.New(`must be a length of time with its unit, such as "250ms", "90s", "12h" or "7d", up to 100 years`)
)

// UnmarshalText reads a duration as [time.ParseDuration] does, after any days.
func (d *Duration) UnmarshalText(text []byte) error {
	const century = 100 * 366 * 24 * time.Hour
	m := daysAndRest.FindSubmatch(text)
	if m == nil || len(text) == 0 {
		return errDuration
	}
	days, err := time.ParseDuration("0" + string(m[1]) + "h")
	var rest time.Duration
	if err == nil && len(m[2]) > 0 {
		rest, err = time.ParseDuration(string(m[2]))
	}
	if err != nil || rest < 0 || days > century/24 || rest > century-24*days {
		return errDuration
	}
	*d = Duration(24*days + rest)
	return nil
}

// Network is a range of addresses, written as 10.0.0.0/8 or as one address.
type Network struct{ netip.Prefix }

// UnmarshalText reads a range or one address.
func (n *Network) UnmarshalText(text []byte) error {
	prefix, err := netip.ParsePrefix(string(text))
	if addr, notAddr := netip.ParseAddr(string(text)); notAddr == nil {
		prefix, err = addr.WithZone("").Prefix(addr.BitLen())
	}
	if err != nil {
		return errors.New(`must be an IP address or a network, such as "127.0.0.1" or "10.0.0.0/8"`)
	}
	if addr := prefix.Addr(); addr.Is4In6() && prefix.Bits() >= 96 { // [Networks.Contains] compares these as IPv4
		prefix = netip.PrefixFrom(addr.Unmap(), prefix.Bits()-96)
	}
	n.Prefix = prefix.Masked()
	return nil
}

// Networks is a list of address ranges.
type Networks []Network

// Contains reports whether addr is in any of the networks.
func (ns Networks) Contains(addr netip.Addr) bool {
	return slices.ContainsFunc(ns, func(n Network) bool { return n.Contains(addr.Unmap().WithZone("")) })
}
