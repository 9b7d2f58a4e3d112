"""info: every GPU, and the cause and remedy when none is usable."""

import os
import unittest
from pathlib import Path

from blackbox import FAKE, NO_GPU, Case, has_gpu

OLD_DRIVER = "int cuDriverGetVersion(int *version) { *version = 10020; return 0; }"
NVCC = os.environ.get("NVCC")


class Info(Case):
    def test_each_gpu_is_described(self):
        first, second = self.json("info", program=FAKE)["gpus"]
        self.assertEqual((first["usable"], first["warp_size"]), ("yes", 32))
        self.assertEqual(first["cores"], "unknown")
        self.assertEqual((second["usable"], second["why_not"]), ("no", "the GPU is busy"))
        self.assertRegex(self.breakeven("info", program=FAKE).stdout, r"\ngpu1_usable +no\n")
        self.assertEqual(self.json("info", "--cpu-only", program=FAKE)["gpus"], [])

    def test_the_cpu_side(self):
        facts = self.json("info", "--threads", 3, NVIDIA_TF32_OVERRIDE="=1", **NO_GPU)
        self.assertEqual((facts["threads"], facts["env_NVIDIA_TF32_OVERRIDE"]), (3, "=1"))
        self.assertEqual(facts["cpu_count"], len(os.sched_getaffinity(0)))
        self.assertLessEqual({"cpu", "cpu_isa", "cpu_cores", "cpu_quota"}, set(facts))

    @unittest.skipUnless(
        Path("/sys/devices/system/cpu/cpu0/cache/index0/size").exists(), "/sys lists no caches"
    )
    def test_the_caches(self):
        self.assertRegex(self.json("info", "--cpu-only")["cpu_caches"], r"^L1d \d+ KiB")

    def test_no_gpu_has_a_cause_and_a_remedy(self):
        if not NVCC:
            cause = "built without CUDA"
        else:
            cause = "hides every GPU" if has_gpu() else "no NVIDIA driver"
        self.assertRegex(self.json("info", **NO_GPU)["no_gpu"], cause + r".* \(.+\)$")

    @unittest.skipUnless(NVCC, "built without CUDA")
    def test_an_old_driver(self):
        self.compile(OLD_DRIVER, "libcuda.so.1")
        facts = self.json("info", LD_LIBRARY_PATH=self.library_path())
        self.assertRegex(facts["no_gpu"], r"supports CUDA 10\.2 .*older toolkit")

    @unittest.skipUnless(NVCC, "built without CUDA")
    def test_the_toolkits_stub(self):
        stubs = list(Path(NVCC).resolve().parent.parent.glob("lib*/stubs/libcuda.so"))
        if not stubs:
            self.skipTest("this toolkit has no stub")
        (self.folder / "libcuda.so.1").symlink_to(stubs[0])
        self.assertIn("stub", self.json("info", LD_LIBRARY_PATH=self.library_path())["no_gpu"])

    def library_path(self):
        return os.pathsep.join(filter(None, [str(self.folder), os.environ.get("LD_LIBRARY_PATH")]))

    @unittest.skipUnless(has_gpu(), "no GPU")
    def test_a_real_gpu(self):
        gpu = self.json("info")["gpus"][0]
        self.assertEqual((gpu["warp_size"], gpu["max_block"]), (32, "1024x1024x64"))
        self.assertEqual(gpu["cores"] % gpu["multiprocessors"], 0)
        self.assertGreater(gpu["rated_peak_f32_flops"], gpu["rated_peak_f64_flops"])
        self.assertRegex(gpu["uuid"], r"^(GPU|MIG)-[0-9a-f-]{36}$")


unittest.main()
