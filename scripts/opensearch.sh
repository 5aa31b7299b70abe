#!/usr/bin/env bash
# A throwaway OpenSearch on loopback, for development and tests. docs/opensearch.md describes it.
set -euo pipefail

usage() {
    cat >&2 <<USAGE
usage: $0 start [1|3]   install OpenSearch if needed, start the nodes that are down, and print the URL
       $0 kill NODE     kill one node (1, 2 or 3) as a crash would, and keep its data
       $0 stop          stop every node, and delete the data

NUMSEEK_OPENSEARCH_PORT   the first node's port (9200); nodes also use the next two, and those 100 higher
NUMSEEK_OPENSEARCH_HOME   where the program and its data go (/var/tmp/numseek-opensearch-UID)
USAGE
    exit 2
}

VERSION=3.5
port=${NUMSEEK_OPENSEARCH_PORT:-9200}
# Not under $HOME, which the unprivileged user that stands in for root could not read.
home=${NUMSEEK_OPENSEARCH_HOME:-/var/tmp/numseek-opensearch-$EUID}
[[ $home = /* ]] || home=$PWD/$home
program=$home/$VERSION
state=$home/port-$port

fail() {
    echo "$0: $*" >&2
    exit 1
}

install() {
    [[ -d $program/libexec/opensearch/plugins ]] && return
    command -v micromamba >/dev/null || fail "micromamba is needed to install OpenSearch from conda-forge"
    echo "Installing OpenSearch $VERSION in $program" >&2
    micromamba create --yes --quiet --prefix "$program" --override-channels --channel conda-forge \
        "opensearch=$VERSION" >&2
    mkdir "$program/libexec/opensearch/plugins" # the package lacks it, and the server does not start without
}

# A process id may have been reused since it was written down, so the command line must match too.
pid_of() {
    local pid
    pid=$(cat "$state/node$1.pid" 2>/dev/null) || return 1
    [[ $(ps -ww -o args= -p "$pid") = *"path.data=$state/node$1/data"* ]] && echo "$pid"
}

configure() {
    local node=$1 nodes=$2 folder=$state/node$1
    mkdir -p "$folder"/{data,logs,tmp}
    cp -R "$program/libexec/opensearch/config" "$folder/"
    # The stock options write logs and dumps inside the installation.
    sed -E '/logs\/|HeapDump/d' "$program/libexec/opensearch/config/jvm.options" >"$folder/config/jvm.options"
    {
        echo "cluster.name: numseek-$port"
        echo "node.name: node$node"
        echo "network.host: 127.0.0.1"
        echo "http.port: $((port + node - 1))"
        echo "transport.port: $((port + node + 99))"
        echo "cluster.routing.allocation.disk.threshold_enabled: false"
        if ((nodes == 1)); then
            echo "discovery.type: single-node"
        else
            echo "discovery.seed_hosts: [127.0.0.1:$((port + 100)), 127.0.0.1:$((port + 101)), 127.0.0.1:$((port + 102))]"
            echo "cluster.initial_cluster_manager_nodes: [node1, node2, node3]"
        fi
    } >"$folder/config/opensearch.yml"
}

launch() {
    local node=$1 folder=$state/node$1 unprivileged=()
    if ((EUID == 0)); then # OpenSearch refuses to run as root
        chown -R nobody "$folder"
        unprivileged=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
    fi
    set -m # in a process group of its own, a node outlives Ctrl-C in the caller's terminal
    OPENSEARCH_JAVA_HOME=$program/lib/jvm OPENSEARCH_PATH_CONF=$folder/config OPENSEARCH_TMPDIR=$folder/tmp \
        nohup ${unprivileged[@]+"${unprivileged[@]}"} "$program/libexec/opensearch/bin/opensearch" \
        -Epath.data="$folder/data" -Epath.logs="$folder/logs" </dev/null >"$state/node$node.log" 2>&1 &
    echo $! >"$state/node$node.pid"
    set +m
}

# Every node is asked, since one joins the cluster before it takes requests.
ready() {
    local node health="_cluster/health?wait_for_status=yellow&wait_for_nodes=$1&timeout=5s"
    for node in $(seq "$1"); do
        [[ $(curl --silent --fail --noproxy '*' --max-time 10 "http://127.0.0.1:$((port + node - 1))/$health") = \
            *"\"numseek-$port\""* ]] || return 1
    done
}

start() {
    local nodes=$1 node deadline
    [[ $nodes = [13] ]] || usage
    command -v curl >/dev/null || fail "curl is needed"
    umask 022
    mkdir -p "$home"
    [[ -O $home ]] || fail "$home belongs to another user; set NUMSEEK_OPENSEARCH_HOME"
    install
    mkdir -p "$state"
    [[ $(cat "$state/nodes" 2>/dev/null || echo "$nodes") = "$nodes" ]] ||
        fail "a cluster of another size is on port $port; stop it first"
    echo "$nodes" >"$state/nodes"
    for node in $(seq "$nodes"); do
        pid_of "$node" >/dev/null && continue
        configure "$node" "$nodes"
        launch "$node"
    done
    deadline=$((SECONDS + 400))
    until ready "$nodes"; do
        sleep 1
        for node in $(seq "$nodes"); do
            pid_of "$node" >/dev/null && continue
            tail -n 20 "$state/node$node.log" >&2
            fail "node $node did not start; see $state/node$node.log"
        done
        ((SECONDS < deadline)) || fail "the cluster did not form; see $state/node1.log"
    done
    echo "http://127.0.0.1:$port"
}

end() {
    local pid
    pid=$(pid_of "$1") || return 1
    kill -KILL "$pid"
    while pid_of "$1" >/dev/null; do sleep 0.1; done
}

[[ $port =~ ^[1-9][0-9]*$ ]] || usage
case ${1:-} in
start) start "${2:-1}" ;;
kill)
    [[ ${2:-} = [123] ]] || usage
    end "$2" || fail "node $2 is not running"
    ;;
stop)
    for node in 1 2 3; do end "$node" || true; done
    rm -rf "$state"
    ;;
*) usage ;;
esac
