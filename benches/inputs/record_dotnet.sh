#!/bin/sh
# Records a .NET trace of a given size, nearly all of it allocation ticks. Needs the .NET SDK, and
# about half a second for each megabyte.
#
# Usage: record_dotnet.sh big.nettrace MEGABYTES
set -eu

export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "$0")"/../../workloads/dotnet/Churn.* "$scratch"
dotnet build "$scratch" -c Release -o "$scratch/app" --source "$scratch" --disable-build-servers >/dev/null

: >"$1"
DOTNET_EnableEventPipe=1 DOTNET_EventPipeOutputStreaming=1 DOTNET_EventPipeOutputPath=$1 \
    DOTNET_EventPipeConfig=Microsoft-Windows-DotNETRuntime:0x1:5 \
    dotnet "$scratch/app/Churn.dll" steady seconds=3600 rate=100000 live=1 &
while kill -0 $! && [ "$(wc -c <"$1")" -lt "${2}000000" ]; do sleep 0.2; done
kill $!
wait $! || true
