package api

func (a *API) feedRoutes() []route { return section("Feed", nil, plainRefusals) }
