package oauth

// MountWith is [Mount] with another client for metadata documents.
var MountWith = mount
