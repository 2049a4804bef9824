#!/usr/bin/env bash
# Runs a case under Slurm, and queues itself again until the case has finished:
#   sbatch cluster.sbatch case.yaml
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

# The wall limit leaves ten minutes for a checkpoint.
srun --mpi=pmix --kill-on-bad-exit fdsolve "$1" --restart --wall-limit 230min
status=$?
if ((status == 3)); then
  exec scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
