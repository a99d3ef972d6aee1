#!/bin/bash
# Trains the built-in models from generated instances alone, into models/. Rebuild afterwards.
# Usage: runs/train_models.sh [NAME...], where a name is that of a file in models/, without .h5.
# PACKROUTE names the program, and MODELS another directory for the results.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
packroute=${PACKROUTE:-$root/build/packroute}
models=${MODELS:-$root/models}
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT

# A row for each source of loads without LIFO: the floor, the items, and how many instances.
# Loads are drawn, so that a change to the search leaves these models as they are.
sources=(
  "20x10 any 700"
  "20x10 2 200"
  "20x40 any 400"
  "20x40 2 100"
  "12x30 any 50"
  "48x96 any 40"
  "2.45x13.6 any 40"
  "2.45x13.6 pallets 15"
  "2.45x7.2 pallets 25"
  "1.8x4.2 pallets 25"
)
# Plain loads on the small floor take microseconds to label, so there can be many more.
plain_sources=("20x10 2 500" "20x10 3 1000" "20x10 4 1500")

# A row for each source of checks under LIFO: how many instances, and the options of generate.
lifo_sources=(
  "36 --floor 20x40 --customers 24"
  "14 --floor 20x40 --customers 22 --horizon long --capacity 100"
  "10 --floor 20x40 --customers 24 --class 3"
  "20 --floor 20x10 --customers 30"
  "4 --floor 48x96 --customers 24"
  "4 --floor 2.45x13.6 --customers 24"
  "14 --floor 2.45x13.6 --class pallets --horizon long --customers 25"
  "12 --floor 2.45x7.2 --class pallets --customers 25"
  "4 --floor 1.8x4.2 --class pallets --customers 25"
)

# The arguments are the loading rules. Seeds stay below 100000; the studies test on later ones.
train_predictor() {
  local seed=1 files=() chosen=("${sources[@]}") source floor items count directory
  if [[ $# == 0 ]]; then chosen+=("${plain_sources[@]}"); fi
  for source in "${chosen[@]}"; do
    read -r floor items count <<<"$source"
    directory=$temporary_directory/$name-$seed
    # Loads cost more to decide under rotation, so that model uses fewer.
    if [[ $# != 0 ]]; then count=$((count / 3)); fi
    "$packroute" generate --floor "$floor" --class "$items" --count "$count" --seed "$seed" \
      --out "$directory" "$@"
    "$packroute" sample "$directory"/*.json --draw --time-limit inf --out "$directory.h5"
    files+=("$directory.h5")
    seed=$((seed + count))
  done
  "$packroute" train "${files[@]}" --hidden 64,32 --epochs 25 --batch 256 --rate 0.002 --out "$out"
}

# These models also predict the checker's work, so they learn from whole solves, and their files
# change when the search or the checker does.
train_lifo_predictor() {
  local seed=1 directory=$temporary_directory/$name source words
  for source in "${lifo_sources[@]}"; do
    read -ra words <<<"$source"
    "$packroute" generate --count "${words[@]}" --seed "$seed" --out "$directory-$seed" --lifo "$@"
    seed=$((seed + words[0]))
  done
  "$packroute" sample "$directory"-*/*.json --solve --loads 2000 --time-limit inf \
    --out "$directory.h5"
  "$packroute" train "$directory.h5" --features sequence --hidden 48,24 --epochs 10 --batch 256 \
    --rate 0.004 --out "$out"
}

train_model() {
  name=$1 out=$models/$1.h5
  echo "== $name"
  case $name in
  predictor-plain) train_predictor ;;
  predictor-rotate) train_predictor --rotate ;;
  predictor-lifo) train_lifo_predictor ;;
  predictor-rotate-lifo) train_lifo_predictor --rotate ;;
  # Leaves of 5 would make a file of a megabyte, which takes longer to load than a small solve.
  forest) "$packroute" train --kind forest --trees 30 --leaf 10 --out "$out" ;;
  *) "$packroute" train --kind "$name" --out "$out" ;;
  esac
}

export LC_ALL=C # the order of the files decides the split
names=("$@")
if [[ $# == 0 ]]; then mapfile -t names < <(basename -s .h5 "$root"/models/*.h5); fi
for model in "${names[@]}"; do train_model "$model"; done
