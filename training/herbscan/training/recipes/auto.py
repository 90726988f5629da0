from herbscan.training.recipes.pls import learn as learn
