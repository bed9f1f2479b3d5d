package api

func (a *API) parleyRoutes() []route { return section("Parleys", nil, plainRefusals) }
