package extend

// checkPrivate has nothing to do: the cache is in the user's own profile.
func checkPrivate(string) error { return nil }
