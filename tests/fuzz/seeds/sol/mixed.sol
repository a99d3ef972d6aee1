Route #1: 1
Route #2: 2
Cost 74.5
Types: 1 2
