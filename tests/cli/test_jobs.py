"""Job files: what they ask for, what is refused, and HTCondor's wrapper at work."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import unittest

from blackbox import DIGITS, ROOT
from job_case import AWKWARD, SHORT_RUN, JobCase, without_gpu, write_script

SINFO = """CLUSTER: campus
cpu|(null)|avx2|32|128000|cpu|up|infinite|idle
old|gpu:8|rack1,K80|24|128000|old|up|2-00:00:00|mixed
old|gpu:8|rack2,K80|24|128000|old|up|2-00:00:00|idle
old|gpu:2(S:0,1)|rack2,p6000,ib|20|8000|old|up|2-00:00:00|idle
shut|gpu:v100:4(S:0-1)|(null)|80|192000|shut|down|infinite|idle
debug|gpu:v100:4(S:0-1)|(null)|48|192000|debug|up|5:00|idle
long|gpu:v100:4(S:0-1),mps:400|skylake|40|192000|long|up|7-00:00:00|idle
long|gpu:t4:4|(null)|32|192000|long|up|7-00:00:00|idle
gpu|gpu:t4:4|(null)|32|192000|gpu*|up|1:00:00|allocated
gpu|gpu:1g.5gb:7(S:0),gpu:a100:3(S:0-1),shard:a100:24|a100|120|512000|gpu*|up|1:00:00|idle
gpu|gpu:2080:no_consume:2,gpumem:no_consume:11G|(null)|16|64000|gpu*|up|1:00:00|idle
gpu|gpu:tesla:1|GPU_SKU:P100_PCIE,ib|2|64000|gpu*|up|1:00:00|drained
gpu|gpu:gone:0|(null)|16|64000|gpu*|up|1:00:00|idle
viz|gpu|(null)|12|64000|viz|up|10:00|idle
lab|gpu:1|newcard,ib|12|64000|lab|up|1:00:00|idle
lab|gpu:a b:1|(null)|12|64000|lab|up|1:00:00|idle
"""
# name: partition, GRES, constraint, cores
FOUND = {
    "k80": ("old", "gpu:1", "K80", "4"),
    "p6000": ("old", "gpu:1", "p6000", "10"),
    "v100": ("long", "gpu:v100:1", None, "10"),
    "t4": ("gpu", "gpu:t4:1", None, "8"),
    "1g.5gb-a100": ("gpu", "gpu:1g.5gb:1", "a100", "12"),
    "a100": ("gpu", "gpu:a100:1", "a100", "12"),
    "2080": ("gpu", "gpu:2080:1", None, "8"),
    "tesla-gpu_sku-p100_pcie": ("gpu", "gpu:tesla:1", "GPU_SKU:P100_PCIE", "2"),
    "viz": ("viz", "gpu:1", None, "12"),
    "newcard-ib": ("lab", "gpu:1", "newcard&ib", "12"),
}
# One type of GPU behind several processors, and nodes that keep cores and memory for the system.
MIXED = """gpu|gpu:a100:4|ib,intel,icelake|64|256000|gpu*|up|1:00:00|idle|UNLIMITED|2:32:1
gpu|gpu:a100:4|icelake,intel,rack2|64|256000|gpu*|up|1:00:00|mixed|UNLIMITED|2:32:1
gpu|gpu:a100:4|ib,AMD|128|256000|gpu*|up|1:00:00|idle|UNLIMITED|2:64:1
gpu|gpu:l4:4|(null)|64|256000|gpu*|up|1:00:00|idle|UNLIMITED|2:16:2
gpu|gpu:l4:4|(null)|64|256000|gpu*|up|1:00:00|idle|UNLIMITED|1:64:1
gpu|gpu:gh200:1|(null)|72|256000|gpu*|up|1:00:00|idle|UNLIMITED|1:72:1
gpu|gpu:t4:1|intel|16|16000|gpu*|up|1:00:00|idle|UNLIMITED|1:8:2
gpu|gpu:p4:1|(null)|16|64000|gpu*|up|1:00:00|idle|UNLIMITED|1:8:2
gpu|gpu:m60:1|(null)|16|64000|gpu*|up|1:00:00|idle|UNLIMITED|1:8:2
few|gpu:t4:1|intel|16|16000|few|up|1:00:00|idle|6|1:8:2
"""
NVCC = os.environ.get("NVCC")
HERE = os.uname().machine
FOREIGN = "x86_64" if HERE == "aarch64" else "aarch64"


def node(gres, cpus, mebibytes, rest, features="(null)", architecture=HERE):
    """A line of `scontrol --oneliner show node`."""
    return (
        f"NodeName=n Arch={architecture} CoresPerSocket=8  CPUAlloc=0 CPUTot={cpus} "
        f"AvailableFeatures={features} ActiveFeatures={features} Gres=gpu:{gres} "
        f"OS=Linux 5.14.0 #1 SMP RealMemory={mebibytes} AllocMem=0 {rest} "
        "State=IDLE ThreadsPerCore=2 Partitions=few,gpu  CfgTRES=cpu=16,mem=1G\n"
    )


NODES = (
    node("gh200:1", 72, 256000, "CPUEfctv=72", architecture=FOREIGN)
    + node("t4:1", 16, 16000, "CPUEfctv=14 CoreSpecCount=1 MemSpecLimit=6000", features="intel")
    + node("p4:1", 16, 64000, "CoreSpecCount=2")
    + node("m60:1", 16, 64000, "CPUSpecList=0-3,8,9")
)
LEARN = ["mlp-train", "--layers", "64,16,10"]
CONDOR_SUBMIT = shutil.which("condor_submit") or shutil.which(
    "condor_submit", path=ROOT / "build-condor/bin"
)


class Files(JobCase):
    def setUp(self):
        super().setUp()
        write_script(self.bin / "sinfo", f"printf %s {shlex.quote(SINFO)}")

    def jobs(self, *arguments, **options):
        return self.breakeven("jobs", *arguments, PATH=str(self.bin), **options)

    def directives(self, name):
        text = (self.folder / f"jobs/{name}.sbatch").read_text(encoding="utf-8")
        return dict(re.findall(r"^#SBATCH --([\w-]+)=?(.*)$", text, re.MULTILINE))

    def requests(self):
        keys = ("partition", "gres", "constraint", "cpus-per-task")
        names = [path.stem for path in self.folder.glob("jobs/*.sbatch")]
        return {name: tuple(map(self.directives(name).get, keys)) for name in names}

    def test_types_from_sinfo(self):
        done = self.jobs("slurm")
        self.assertEqual(self.requests(), FOUND)
        self.assertEqual(self.directives("p6000")["mem"], "7200M")
        self.assertEqual(self.directives("viz")["time"], "0:10:00")
        self.assertIn("Left out: the GPU type 'a b'", done.stderr)
        self.assertRegex(done.stderr, "No node of type tesla.* takes jobs")
        self.assertIn("breakeven compare jobs/results/*", done.stdout)

    def test_named_types_and_choices(self):
        choices = ["--account", "phys-1", "--time", "90min", "--memory", "8GiB"]
        self.jobs("slurm", "a100", "1g.5gb", "K80,rack2", "t4", "t4", *choices)
        wanted = {
            "a100": FOUND["a100"],
            "1g.5gb": ("gpu", "gpu:1g.5gb:1", None, "12"),
            "k80-rack2": ("old", "gpu:1", "K80&rack2", "4"),
            "t4": ("long", "gpu:t4:1", None, "8"),
        }
        self.assertEqual(self.requests(), wanted)
        got = [self.directives("t4")[key] for key in ("account", "time", "mem")]
        self.assertEqual(got, ["phys-1", "1:30:00", "8192M"])

    def test_the_time_limit_grows_with_the_runs_budget(self):
        self.jobs("slurm", "t4", "--", "--full", "--suite=all")
        self.assertGreater(self.directives("t4")["time"], "2:15:00")

    def test_a_bare_time_is_said_to_be_seconds(self):
        for scheduler in (["slurm", "t4"], ["condor"]):
            for time in ("240", "240.0", "240 ", "240s", "4min", "4:00"):
                with self.subTest(scheduler=scheduler, time=time):
                    said = self.jobs(*scheduler, "--time", time).stderr
                    note = "read as 240 seconds. For minutes, give 240min"
                    self.assertEqual(note in said, time in ("240", "240.0", "240 "))
        self.assertEqual(self.directives("t4")["time"], "0:04:00")

    @unittest.skipUnless(NVCC, "built without CUDA")
    def test_a_condor_job_asks_for_a_gpu_that_runs_this_build(self):
        said = self.jobs("condor").stdout
        text = next(self.folder.glob("jobs/*.sub")).read_text(encoding="utf-8")
        major = re.match(r"nvcc (\d+)", self.json("info", "--cpu-only")["cuda_compiler"])[1]
        self.assertIn(f"gpus_minimum_runtime = {major}.0\n", text)
        self.assertIn(f"driver for CUDA {major}", said)

    def test_nodes_without_a_gpu(self):
        more = "big|(null)|rack1,milan|128|512000|big|up|1:00:00|idle\n"
        more += "big|mps:4|rack2,milan|128|512000|big|up|1:00:00|idle\n"
        write_script(self.bin / "sinfo", f"printf %s {shlex.quote(SINFO + more)}")
        said = self.jobs("slurm", "--cpu-only").stderr
        self.assertEqual(re.findall(r"job for (\S+) may take the cores of a GPU", said), ["gpu"])
        wanted = {
            "cpu-avx2": ("cpu", None, "avx2", "32"),
            "cpu-milan": ("big", None, "milan", "128"),
        }
        wanted["cpu-gpu"] = ("gpu", None, None, "16")
        self.assertEqual(self.requests(), wanted)
        self.jobs("slurm", "t4")
        self.assertEqual(self.requests(), wanted | {"t4": FOUND["t4"]})

    def test_further_options_and_the_line_that_requests_a_node(self):
        options = ["--option", "qos=high", "--option=--exclusive", "--option", "mail-user=a@b"]
        options += ["--option=export=TOKEN=secret", "--option=comment=mine", "--option=wckey=ours"]
        self.jobs("slurm", "K80,rack2", "--account", "phys", *options)
        got = self.directives("k80-rack2")
        self.assertEqual((got["qos"], got["exclusive"], got["mail-user"]), ("high", "", "a@b"))
        text = (self.folder / "jobs/k80-rack2.sbatch").read_text()
        self.assertEqual(
            shlex.split(re.search("export BREAKEVEN_REQUEST=(.*)", text)[1]),
            [
                "sbatch --partition=old --constraint='K80&rack2' --gres=gpu:1 --cpus-per-task=4"
                " --qos=high --exclusive"
            ],
        )

    def test_one_partition(self):
        done = self.jobs("slurm", "--partition", "debug", "--cpus", 3, "--time", "6min")
        self.assertIn("v100 may never start", done.stderr)
        self.assertEqual(self.requests(), {"v100": ("debug", "gpu:v100:1", None, "3")})

    def imitate(self, sinfo=MIXED, scontrol=NODES):
        write_script(self.bin / "sinfo", f"printf %s {shlex.quote(sinfo)}")
        write_script(self.bin / "scontrol", f"printf %s {shlex.quote(scontrol)}")

    def test_a_job_asks_only_for_what_it_can_have(self):
        self.imitate()
        self.assertEqual(self.jobs("slurm", "t4", "p4", "m60").stderr, "")
        cores = {name: request[3] for name, request in self.requests().items()}
        self.assertEqual(cores, {"t4": "14", "p4": "12", "m60": "10"})
        self.assertEqual(self.directives("t4")["mem"], "9000M")
        for choice in (["--cpus", 15], ["--memory", "10GiB"]):
            refusal = self.jobs("slurm", "t4", *choice, status=2).stderr
            self.assertIn("only 14 cores and 9.77 GiB", refusal)
        self.assertIn("t4, 6 cores", self.jobs("slurm", "--partition", "few", "--out", "b").stdout)

    def test_what_scontrol_does_not_tell_is_said_to_be_unchecked(self):
        self.assertIn("Reserved cores and architectures are not", self.jobs("slurm", "t4").stderr)

    def test_each_processor_gets_a_job(self):
        self.imitate()
        self.assertEqual(self.jobs("slurm", "a100").stderr, "")
        wanted = {
            "a100-intel-icelake": ("gpu", "gpu:a100:1", "intel&icelake", "16"),
            "a100-amd": ("gpu", "gpu:a100:1", "AMD", "32"),
        }
        self.assertEqual(self.requests(), wanted)
        said = self.jobs("slurm").stderr
        self.assertCountEqual(self.requests(), [*wanted, "l4", "t4", "p4", "m60"])
        self.assertEqual(re.findall(r"type (\S+) differ in their processors", said), ["l4"])

    def test_another_architecture_needs_a_build(self):
        self.imitate()
        self.assertIn(f"gh200 are {FOREIGN}", self.jobs("slurm", "gh200", status=2).stderr)
        self.assertRegex(self.jobs("slurm", "gh200", "t4").stderr, "Left out: .*gh200.*--build")
        self.assertEqual(list(self.requests()), ["t4"])
        self.assertEqual(self.jobs("slurm", "gh200", "--build").stderr, "")
        self.assertEqual(self.requests()["gh200"], ("gpu", "gpu:gh200:1", None, "72"))

    def test_one_type_on_two_architectures(self):
        line = "gpu|gpu:h100:1|{}|{}|256000|gpu*|up|1:00:00|idle\n".format
        self.imitate(line(FOREIGN, 72) + line(HERE, 64), "")
        self.assertIn(f"Left out: nodes of type h100,{FOREIGN}", self.jobs("slurm").stderr)
        self.assertEqual(list(self.requests().values()), [("gpu", "gpu:h100:1", HERE, "64")])
        nodes = node("h100:1", 72, 256000, "", architecture=FOREIGN)
        self.imitate(line("(null)", 72) + line("(null)", 64), nodes)
        self.assertIn(f"are {FOREIGN}, and its job fails there", self.jobs("slurm").stderr)
        self.assertEqual(self.requests()["h100"][3], "64")

    def test_without_the_schedulers(self):
        write_script(self.bin / "sinfo", "echo no controller >&2; exit 1")
        self.assertIn("sinfo failed: no controller", self.jobs("slurm", status=1).stderr)
        (self.bin / "sinfo").unlink()
        self.assertIn("name the types", self.jobs("slurm", status=1).stderr)
        done = self.jobs("slurm", "v100,big", "--submit", status=1)
        self.assertIn("not submitted: cannot start sbatch", done.stderr)
        self.assertEqual(self.requests(), {"v100-big": (None, "gpu:v100:1", "big", "8")})
        self.assertIn("start condor_submit", self.jobs("condor", "--submit", status=1).stderr)

    def test_one_refusal_does_not_stop_the_rest(self):
        body = '[[ $1 != */t4.sub ]] || { echo over quota >&2; exit 1; }\necho "took $# $1"'
        write_script(self.bin / "condor_submit", body)
        done = self.jobs("condor", "T4", "V100", "--submit", "--out", AWKWARD, status=1)
        self.assertIn(f"took 1 {self.folder}/{AWKWARD}/v100.sub", done.stdout)
        self.assertRegex(done.stderr, "(?s)over quota.*refused 1 of the 2")
        self.assertEqual(shlex.split(done.stdout.splitlines()[-1])[2:], [f"{AWKWARD}/results/*"])

    def test_refusals_write_nothing(self):
        shutil.copy(DIGITS, self.folder / "data")
        for arguments, cause in [
            (["pbs"], "slurm or condor"),
            (["--", "slurm"], "slurm or condor"),
            (["slurm", "t4", "h100"], "'h100'; sinfo lists: K80 p6000 v100 t4"),
            (["slurm", "--partition", "cpu"], "no node with a gpu resource in the partition cpu"),
            (["slurm", "t4\n#SBATCH --exclusive"], "the type"),
            (["slurm", "t" * 200], "longer than the limit"),
            (["slurm", "--account", "a --qos=high"], "the account"),
            (["slurm", "--partition", "a b"], "the partition"),
            (["slurm", "--module", "cuda;ls"], "the module"),
            (["slurm", "--module=-f"], "the module"),
            (["slurm", "--out", 'a"b'], 'misread the "'),
            (["slurm", "--out", "a\nb"], "control character"),
            (["slurm", "--cpus", "21"], "p6000 has only 20 cores"),
            (["slurm", "p6000", "--memory", "8GiB"], "and 7.81 GiB"),
            (["slurm", "--time", "30"], "30 seconds"),
            (["slurm", "--memory", "16000"], "with the unit"),
            (["slurm", "--cpus", "2", "--", "--threads", "4"], "more than --cpus"),
            (["slurm", "--", "--quik"], "no option --quik"),
            (["slurm", "--", "srot"], "srot"),
            (["slurm", "--", "dot", "--depth", "3"], "does not apply"),
            (["slurm", "--", "mlp-train", "--input", "absent.csv"], "absent.csv"),
            (["slurm", "--", "--isa", "avx3"], "avx3"),
            (["slurm", "--", "--out", "x"], "its own --out"),
            (["slurm", "--", "--cpu-only"], "would not use its GPU"),
            (["slurm", "--option", "qos=a\nb"], "the option's value"),
            (["slurm", "--option", "qos high"], "expected NAME=VALUE"),
            (["slurm", "--option", "time=5"], "the jobs set that themselves"),
            (["slurm", "--option", "acc=secret"], "the jobs set that themselves"),
            (["slurm", "--option", "gpus=2"], "the jobs set that themselves"),
            (["condor", "--option", "checkpoint_exit_code=1"], "the jobs set that themselves"),
            (["slurm", "--cpu-only", "t4"], "no CPU-only node has"),
            (["slurm", "--cpu-only", "--", "--require-gpu"], "exclude each other"),
            (["condor", "--option", "rank=$ENV(HOME)"], "no $"),
            (["condor", "--option", "rank=1\nqueue 9"], "one line"),
            (["condor", "--option", "Queue=9"], "the jobs set that themselves"),
            (["condor", "--option", "nice_user"], "expected NAME=VALUE"),
            (["condor", "--cpu-only", "Tesla T4"], "name no GPU"),
            (["condor", 'T4" || true || "'], "the GPU name"),
            (["condor", "$(HOME)"], "the GPU name"),
            (["condor", "--account", "$ENV(HOME)"], "the account"),
            (["condor", "--out", "$(Cluster)"], "misread the $"),
            (["condor", "--partition", "gpu"], "Slurm alone"),
            (["condor", "--build", "--", *LEARN, "--input", "data"], "one name"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.jobs(*arguments, status=2).stderr)
                self.assertCountEqual(os.listdir(self.folder), ["bin", "data"])

    def test_a_slurm_job_tries_a_saved_program(self):
        saved = self.folder / "saved"
        saved.mkdir()
        for line, words in (
            (["--", "try"], "tries one folder"),
            (["--", "try", "absent"], "tries one folder"),
            (["--", "try", "saved", "input"], "a second --"),
            (["--", "try", "saved", "--quick"], "no option --quick"),
            (["--", "try", "saved", "--out=x"], "its own --out"),
            (["--file=absent", "--", "try", "saved"], "--file absent"),
            (["--file=saved", "--", "--quick"], "--file is for"),
        ):
            self.assertIn(words, self.jobs("slurm", "t4", *line, status=2).stderr)
        line = ["--", "try", "saved/", "--tolerance=1e-3", "--", "--out", AWKWARD]
        self.breakeven("jobs", "slurm", "t4", *line, program=self.copy_program(), PATH=self.path)
        write_script(self.bin / "breakeven", 'printf "%s\\n" "$@"; exit 3')
        write_script(self.bin / "srun", 'exec "${@:3}"')
        done = subprocess.run(
            ["bash", self.folder / "jobs/t4.sbatch"],
            env={"PATH": self.path, "SLURM_JOB_ID": "7"},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        results = str(self.folder / "jobs/results/t4-7")
        wanted = ["try", "--require-gpu", "--out", results, str(saved), *line[3:]]
        self.assertEqual((done.returncode, done.stdout.splitlines()), (3, wanted))

    def test_an_edited_file_is_kept(self):
        self.jobs("slurm", "t4")
        self.jobs("slurm", "t4")
        path = self.folder / "jobs/t4.sbatch"
        edited = path.read_text(encoding="utf-8").replace("cpus-per-task=8", "cpus-per-task=9")
        path.write_text(edited, encoding="utf-8")
        self.assertIn("t4.sbatch is there already", self.jobs("slurm", status=2).stderr)
        self.assertEqual(path.read_text(encoding="utf-8"), edited)
        self.assertEqual(list(self.requests()), ["t4"])

    @unittest.skipUnless(shutil.which("shellcheck"), "shellcheck is not installed")
    def test_shellcheck(self):
        self.jobs("slurm", "t4", "--build", "--module", "cuda/12.4")
        self.jobs("condor", "--", "--quick")
        self.jobs("slurm", "t4", "--out=tries", "--", "try", "bin")
        scripts = ["jobs/t4.sbatch", "jobs/breakeven-job.sh", "tries/t4.sbatch"]
        subprocess.run(["shellcheck", *scripts], cwd=self.folder, check=True)

    @unittest.skipUnless(CONDOR_SUBMIT, "condor_submit is not installed")
    def test_condor_submit_reads_what_was_meant(self):
        choices = ["--account", "physics", "--time", "1h", "--cpus", 6, "--out", AWKWARD]
        choices += ["--option", '+Project = "a b"', "--option", 'requirements=Arch == "X"']
        names = {
            "tesla-t4": "Tesla T4",
            "tesla-t4-2": "Tesla-T4",
            "a100-mig-1g.5gb": "A100 MIG 1g.5gb",
        }
        self.jobs("condor", *names.values(), "--build", *choices)
        for name, gpu in names.items():
            done = subprocess.run(
                [CONDOR_SUBMIT, "-dry-run", "-", self.folder / AWKWARD / f"{name}.sub"],
                env={**os.environ, "CONDOR_CONFIG": "/dev/null"},
                capture_output=True,
                encoding="utf-8",
                check=False,
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertNotIn("WARNING", done.stdout + done.stderr)
            job = dict(re.findall(r"^(\w+)=(.*)$", done.stdout, re.MULTILINE))
            wanted = {
                "RequireGPUs": f'DeviceName == "{gpu}"',
                "RequestGPUs": "1",
                "RequestCpus": "6",
                "RequestMemory": "16384",
                "AcctGroup": '"physics"',
                "AllowedJobDuration": "3600",
                "SuccessCheckpointExitCode": "85",
                "Args": f'"{name}-1 6 --require-gpu"',
                "Project": '"a b"',
                "TransferOutput": f'"{name}-1"',
                "Iwd": f'"{self.folder}/{AWKWARD}/results"',
            }
            self.assertEqual({key: job.get(key) for key in wanted}, wanted)
            request = f'request_cpus = 6; request_gpus = 1; require_gpus = DeviceName == "{gpu}"'
            request += '; requirements = Arch == "X"'
            self.assertEqual(
                json.loads(job["Environment"]).replace("' '", " "), f"BREAKEVEN_REQUEST={request}"
            )
            self.assertIn(f"{ROOT}/kernels", job["TransferInput"].strip('"').split(","))


class Wrapper(JobCase):
    def transfer(self, *arguments, name="any-gpu"):
        """Fills an empty folder as HTCondor would."""
        self.breakeven("jobs", "condor", *arguments)
        text = (self.folder / f"jobs/{name}.sub").read_text(encoding="utf-8").replace("\\\n", "")
        commands = dict(re.findall(r"^(\w+) = (.*)$", text, re.MULTILINE))
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        files = [commands["executable"], *re.split(", +", commands["transfer_input_files"])]
        subprocess.run(["cp", "-r", *files, self.scratch], check=True)

    def start(self, cores=1, *side, **environment):
        process = subprocess.Popen(
            ["./breakeven-job.sh", "out", str(cores), *side],
            cwd=self.scratch,
            env={"PATH": self.path, "CUDA_VISIBLE_DEVICES": "", **environment},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def end(self, process, status):
        said = process.communicate()[1]
        self.assertEqual(process.returncode, status, said)
        return said

    def test_a_node_without_a_gpu_fails(self):
        self.transfer()
        self.assertIn("a GPU is required", self.end(self.start(), 3))

    def test_a_job_for_a_cpu_node_runs_and_notes_its_request(self):
        self.transfer("--cpu-only", "--", "dot", "--size=1024", "--quick", name="cpu-any-node")
        text = (self.folder / "jobs/cpu-any-node.sub").read_text()
        self.assertTrue("(request_cpus) --cpu-only" in text and "gpus" not in text)
        self.end(self.start(1, "--cpu-only", BREAKEVEN_REQUEST="request_cpus = 8"), 0)
        facts = self.assert_finished(self.scratch / "out")
        self.assertEqual(facts["node_request"], "request_cpus = 8")

    def test_eviction_and_another_node(self):
        self.transfer("--", *SHORT_RUN)
        write_script(self.scratch / "breakeven", without_gpu())
        results = self.scratch / "out"
        begun = []
        for cores in (2, 1):
            process = self.start(cores)
            self.wait_until(lambda n=cores: n == 2 or any(results.glob("*/timings.csv")), "a move")
            self.wait_for_a_new_row(results)
            process.send_signal(signal.SIGTERM)
            self.assertIn("stopped by a signal", self.end(process, 85))
            begun.append((results / "timings.csv").read_bytes())
        self.end(self.start(), 0)
        self.assertEqual(self.assert_finished(results, begun[1])["threads"], "1")
        aside = [path.read_bytes() for path in results.glob("earlier-*/timings.csv")]
        self.assertEqual(aside, begun[:1])

    def test_inputs_travel_and_a_spent_budget_ends_the_job(self):
        shutil.copy(DIGITS, self.folder / f"{AWKWARD}.csv")
        self.transfer("--", *LEARN, f"--input={AWKWARD}.csv", "--budget", "1ms", "--quick")
        (self.folder / f"{AWKWARD}.csv").unlink()
        write_script(self.scratch / "breakeven", without_gpu())
        self.assertRegex(self.end(self.start(), 0), "(?s)has size 1797.*the budget is spent")
        self.assertEqual(list(self.folder.rglob("ran")), [])

    def test_a_saved_program_travels_with_its_inputs(self):
        for name in ("far/saved/part", "far/mesh", "far/grid", "settings.in"):
            write_script(self.folder / name, "")
        self.transfer(
            "--file=settings.in", "--", "try", "far/saved/", "--", "far/mesh", "-g=far/grid", "9"
        )
        for name in ("saved/part", "mesh", "grid", "settings.in"):
            self.assertTrue((self.scratch / name).exists(), name)
        write_script(self.scratch / "breakeven", 'echo "$*" >&2')
        wanted = "try --require-gpu --out out ./saved -- ./mesh -g=./grid 9\n"
        self.assertEqual(self.end(self.start(), 0), wanted)

    def test_modules_and_then_a_build(self):
        """CMake really configures what travelled, without CUDA; compiling would take too long."""
        self.transfer("--build", "--module", "gcc/12", "--module", "cuda", "--", "--seed", "7")
        write_script(self.bin / "module", 'echo "module $*" >&2')
        write_script(self.bin / "built", 'echo "built $*" >&2')
        write_script(
            self.bin / "cmake",
            f'[ "$1" = --build ] && exec cp {self.bin}/built "$2/breakeven"\n'
            f'exec {shutil.which("cmake")} "$@" -DBREAKEVEN_CUDA=OFF',
        )
        wanted = ["module load gcc/12", "module load cuda"]
        wanted.append("built run --require-gpu --resume --out out --seed 7")
        self.assertEqual(self.end(self.start(), 0).splitlines(), wanted)
        for failing in ("cmake", "module"):
            write_script(self.bin / failing, "exit 1")
            self.assertNotIn("built", self.end(self.start(), 1))


unittest.main()
