#!/bin/bash
# Runs a command beside a one-node Slurm of its own, which listens on loopback and is gone afterwards.
# Needs root, and Debian's slurm-wlm, munge and iproute2. usage: scripts/with_slurm.sh COMMAND...
set -euo pipefail
PATH=$PATH:/usr/sbin

# A network namespace keeps the daemons off every other interface, and their ports free.
if [[ -z ${IN_SLURM_NAMESPACE:-} ]]; then
    IN_SLURM_NAMESPACE=1 exec unshare --net --uts "$0" "$@"
fi
ip link set lo up
# Without an address other than 127.0.0.1, the resolver calls IPv4 unconfigured and Slurm finds no host.
ip address add 127.0.0.2/8 dev lo
hostname localhost

state=$(mktemp -d)
daemons=()
finish() {
    local status=$?
    [[ $status = 0 ]] || tail -n 5 "$state"/*.log >&2
    kill "${daemons[@]}" || true
    wait
    rm -rf "$state"
}
trap finish EXIT

export SLURM_CONF=$state/slurm.conf
cat > "$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$state/munge.socket,cred_expire=5
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost CPUs=16
PartitionName=test Nodes=localhost Default=YES
CONF

mungekey --keyfile="$state/munge.key"
munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
    --pid-file="$state/munged.pid" --seed-file="$state/munged.seed" &> "$state/munged.log" &
daemons+=($!)
timeout 30 bash -c 'until [[ -S $0 ]]; do sleep 0.1; done' "$state/munge.socket"
slurmctld -D &> "$state/slurmctld.log" &
daemons+=($!)
slurmd -D &> "$state/slurmd.log" &
daemons+=($!)
timeout 60 bash -c 'until [[ $(sinfo --noheader --format=%t) = idle ]]; do sleep 0.2; done' 2> "$state/sinfo.log"

"$@"
