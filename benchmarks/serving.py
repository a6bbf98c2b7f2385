"""Measure the server under many clients, beside `translate` on the same lines and threads.

    python benchmarks/serving.py --system DIR TEXT [--clients 32] [--seconds 60] [--threads N]

TEXT has raw sentences, one a line. The exit code is 1 if a request is lost, a text differs, the
server reaches less than 80% of the throughput of `translate`, or its memory grows by a tenth.
Throughput leaves out the time to load, and is given by the clock and by processor time.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import time
import xmlrpc.client
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from moses_base.reader import read_lines
from moses_base.threads import thread_count

MOSES_EXT = Path(sys.executable).with_name("moses-ext")
LEAST_THROUGHPUT, MOST_GROWTH = 0.8, 1.1


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def heap_megabytes(process):
    """Return the resident memory, without mapped model files, which page in as they are read."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"RssAnon:\s+(\d+)", status)[1]) / 1024


def run_translate(options, lines):
    """Return the translations, and the seconds by the clock and the processor after loading."""
    command = [MOSES_EXT, "translate", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def send(texts):
            process.stdin.write("".join(f"{text}\n" for text in texts).encode())
            process.stdin.flush()

        send(["The first line loads the models."])
        process.stdout.readline()
        clock, cpu = time.monotonic(), cpu_seconds(process)
        with ThreadPoolExecutor(1) as sender:
            sender.submit(send, lines)
            texts = [process.stdout.readline().decode().removesuffix("\n") for _ in lines]
        return texts, time.monotonic() - clock, cpu_seconds(process) - cpu


def run_clients(server, url, lines, args):
    """Return all answers, the seconds of the first pass over the lines, and memory samples."""
    numbers, answers, first_pass = itertools.count(), [], []
    clock, cpu = time.monotonic(), cpu_seconds(server)

    def client(_):
        proxy = xmlrpc.client.ServerProxy(url)
        while (number := next(numbers)) < len(lines) or time.monotonic() < clock + args.seconds:
            try:
                text = proxy.translate({"text": lines[number % len(lines)]})["text"]
            except (OSError, xmlrpc.client.Error):
                text = None
            answers.append((number % len(lines), text))
            if len(answers) >= len(lines) and not first_pass:
                first_pass.extend([time.monotonic() - clock, cpu_seconds(server) - cpu])

    memory = []
    with ThreadPoolExecutor(args.clients) as pool:
        clients = [pool.submit(client, number) for number in range(args.clients)]
        while not all(each.done() for each in clients):
            time.sleep(0.5)
            if first_pass:  # Until then the decoder fills its cache of translation options.
                memory.append(heap_megabytes(server))
    return answers, first_pass, memory


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text")
    parser.add_argument("--system", required=True)
    parser.add_argument("--lines", type=int, default=500)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--threads", type=int, default=thread_count())
    args, others = parser.parse_known_args()
    lines = list(dict.fromkeys(read_lines(args.text)))[: args.lines]
    options = ["--system", args.system, "--threads", str(args.threads), *others]

    expected, own_clock, own_cpu = run_translate(options, lines)
    command = [MOSES_EXT, "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(line.split()[-1] for line in server.stderr if line.startswith("listening"))
            answers, (clock, cpu, *_), memory = run_clients(server, f"{url}RPC2", lines, args)
        finally:
            server.terminate()
            server.stderr.read()

    lost = sum(text is None for _, text in answers)
    different = sum(text not in (None, expected[number]) for number, text in answers)
    print(f"{len(answers)} requests of {args.clients} clients: {lost} lost, {different} different")
    print(
        f"translate: {len(lines) / own_clock:.1f} lines/s, {len(lines) / own_cpu:.1f} a CPU second"
    )
    print(f"serve:     {len(lines) / clock:.1f} lines/s, {len(lines) / cpu:.1f} a CPU second")
    print(f"ratio:     {own_clock / clock:.2f} by the clock, {own_cpu / cpu:.2f} by CPU time")
    print(f"memory:    {memory[0]:.0f} MB after the first pass, {memory[-1]:.0f} MB at the end")
    print(f"exit code after SIGTERM: {server.returncode}")
    is_slow = own_clock / clock < LEAST_THROUGHPUT
    return int(bool(lost or different or is_slow or memory[-1] > MOST_GROWTH * memory[0]))


if __name__ == "__main__":
    sys.exit(main())
