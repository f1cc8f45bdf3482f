#!/bin/bash
# sbatch -N 512 slurm.sh
# Finds the odd nodes of an allocation, and stops before the real work if there are any.
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
set -euo pipefail

reports=reports/$SLURM_JOB_ID
srun rocmcheck report --no-redact -o "$reports/%h.json"
rocmcheck diff "$reports"

# srun python train.py
