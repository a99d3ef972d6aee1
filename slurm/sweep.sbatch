#!/bin/bash
# A scaling sweep: solves each instance on 1, 2, 4, ... ranks, up to the job's number of tasks,
# with the seeds 1, 2 and 3.
#
#   sbatch -n 64 [SBATCH OPTIONS] slurm/sweep.sbatch OUT INSTANCE... [-- SOLVE OPTIONS]
#   runs/bench.py sweep --data OUT
#
# Writes OUT/<the instance's file name>/<ranks>.json for seed 1 and <ranks>-seed<seed>.json for the
# others, and skips the results that exist. The runs follow one another in one allocation, so they
# have the same hardware and do not compete for it.
# PACKROUTE names the program, and PACKROUTE_RANKS lists other rank counts, such as "1 3 12".
# PACKROUTE_SEEDS lists other seeds. With --seed among the solve options, only that one runs.
# SLURM_MPI_TYPE names srun's MPI plugin (default pmix).
#
#SBATCH --job-name=packroute-sweep
#SBATCH --time=04:00:00
#SBATCH --exclusive
set -euo pipefail
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}

if (($# < 2)); then
  echo "usage: sbatch -n RANKS sweep.sbatch OUT INSTANCE... [-- SOLVE OPTIONS]" >&2
  exit 2
fi
out=$1 instances=()
shift
while (($#)) && [[ $1 != -- ]]; do
  instances+=("$1")
  shift
done
(($# == 0)) || shift

read -ra rank_counts <<<"${PACKROUTE_RANKS:-}"
if ((${#rank_counts[@]} == 0)); then
  for ((ranks = 1; ranks < ${SLURM_NTASKS:-1}; ranks *= 2)); do rank_counts+=("$ranks"); done
  rank_counts+=("${SLURM_NTASKS:-1}")
fi

read -ra seeds <<<"${PACKROUTE_SEEDS:-1 2 3}"
for option; do
  [[ $option == --seed || $option == --seed=* ]] || continue
  if [[ ${PACKROUTE_SEEDS:-} ]]; then
    echo "sweep.sbatch: --seed and PACKROUTE_SEEDS exclude each other" >&2
    exit 2
  fi
  seeds=(1) # which the solve options override
done

threads=${SLURM_CPUS_PER_TASK:-1}
# Seed by seed, so that a job that runs out of time has whole sweeps for the first seeds.
for seed in "${seeds[@]}"; do
  suffix=-seed$seed
  [[ $seed != 1 ]] || suffix=
  for instance in "${instances[@]}"; do
    directory=$out/${instance##*/}
    mkdir -p -- "$directory"
    for ranks in "${rank_counts[@]}"; do
      [[ ! -e $directory/$ranks$suffix.json ]] || continue
      # A run that the job's time limit interrupts also writes a result, so rename only on success.
      srun --kill-on-bad-exit --nodes="1-$SLURM_JOB_NUM_NODES" --ntasks="$ranks" \
        --cpus-per-task="$threads" "${PACKROUTE:-packroute}" solve "$instance" \
        --threads "$threads" --seed "$seed" "$@" --out "$directory/running.json"
      mv -- "$directory/running.json" "$directory/$ranks$suffix.json"
    done
  done
done
