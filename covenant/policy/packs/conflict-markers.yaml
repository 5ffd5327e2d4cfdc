disciplines: []
