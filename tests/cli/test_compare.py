"""`compare`: machines side by side, and two runs of one machine."""

import html
import re
import shutil
import unittest

from blackbox import RECORDED, Case, rows_of
from imagined import SWEEPS, Machine


class Compare(Case):
    def machine(self, name, sweeps=SWEEPS[:3], **numbers):
        Machine(sweeps=sweeps, **numbers).write(self.folder / name)
        return name

    def page(self):
        """Its words, with each bar as its share of the column."""
        page = (self.folder / "comparison/compare.html").read_text().split("</style>")[1]
        page = re.sub(r'<span class="bar [^>]*width:([\d.]+%)[^>]*>', r" [\1]", page)
        page = re.sub("<[^>]*>", " ", re.sub("</?b>", "", page))
        return " ".join(html.unescape(page).split())

    def test_the_fastest_device_and_each_break_even(self):
        names = [
            self.machine("old", gpu_flops=2e12, gpu_bytes=2e11, facts={"gpu": "Old"}),
            self.machine("new"),
            self.machine(
                "partial", sweeps=[(*SWEEPS[2][:3], [1024, 4096], SWEEPS[2][4])], cpu_bytes=2e11
            ),
        ]
        text = " ".join(self.breakeven("compare", *names, PATH="").stdout.split())
        self.assertIn("matmul f32 below 512–1,024 4,096 new (GPU), of 2 nodes 27.9 ms", text)
        self.assertIn("matmul f32 below 128–256 4,096 new (GPU), of 2 nodes 2.76 ms", text)
        self.assertIn("dot at every size up to 67.1M 67.1M tie: old (CPU only), new", text)
        self.assertIn("4,096: partial (CPU only), 164 ns", self.page())
        self.assertRegex(text, r"^[^.]* new \(GPU\) is the quickest, or ties, for 2 of 3 workloads")
        self.assertRegex(text, r"matmul f32 old 1,\d00 \(1,024–2,048\)")
        self.assertNotIn("second run", text)

    def test_runs_of_one_kind_that_disagree_merge_into_an_unclear_range(self):
        for name, cpu_flops in (("crosses", 1e12), ("always", 1e7), ("never", 1e14)):
            self.machine(name, SWEEPS[:1], cpu_flops=cpu_flops, cpu_bytes=1e13)
            self.assertEqual(self.json("report", name, PATH="")[0]["outcome"], name)
        for first, second, expected in (
            ("crosses", "always", "unclear, 16–1,024"),
            ("crosses", "never", "unclear, 512–4,096"),
            ("always", "never", "unclear, 16–4,096"),
        ):
            printed = self.breakeven("compare", first, second, PATH="").stdout
            self.assertRegex(printed, f"2 like {first} +{expected} ")

    def test_a_race_of_one_is_marked(self):
        names = [self.machine("both"), self.machine("one", sweeps=SWEEPS[:1], gpu_flops=2e12)]
        text = " ".join(self.breakeven("compare", *names, "--cost=one=1", PATH="").stdout.split())
        self.assertRegex(
            text, r"f32 below \S+ 4,096 both \(GPU\) 27.9 ms one \(GPU\), with no rival "
        )
        self.assertRegex(text, r"f64 below \S+ 4,096 both \(GPU\), with no rival ")

    def test_a_third_node_moves_no_race(self):
        """The first GPU is quicker up to 1,024, and the second at 4,096."""
        nodes = [self.machine("a", SWEEPS[:1], gpu_flops=2e12, pageable_link=5e10)]
        nodes += [self.machine("b", SWEEPS[:1])]
        name, params, axis, sizes, cost = SWEEPS[0]
        self.machine("slow", [(name, params, axis, sizes[:6], cost)], has_gpu=False, cpu_flops=1e9)
        self.machine("far", [(name, params, axis, [*sizes, 16384], cost)], gpu_flops=1e11)
        for third in ([], ["far"], ["slow"]):
            text = " ".join(self.breakeven("compare", *nodes, *third, PATH="").stdout.split())
            rivals = ", of 2 nodes" if third == ["slow"] else ""
            self.assertIn(f"4,096 b (GPU){rivals} 27.9 ms", text)
            self.assertRegex(
                self.page(), r"4,096: b \(GPU\)[^:]* 27.9 ms .* 1,024: a \(GPU\)[^:]* 1.35 ms"
            )
        row = rows_of(self.folder / "comparison/choices.csv")[0]
        self.assertEqual((row["position"], row["quickest"], row["nodes"]), ("4096", "b", "2"))

    def test_a_third_node_does_not_hide_the_quickest(self):
        """The quickest stops a size before the two others."""
        name, params, axis, sizes, cost = SWEEPS[0]
        for node, flops in (("a", 2e12), ("c", 1e11)):
            self.machine(node, [(name, params, axis, [*sizes, 16384], cost)], gpu_flops=flops)
        for third in ([], ["c"]):
            done = self.breakeven("compare", "a", self.machine("b", SWEEPS[:1]), *third, PATH="")
            text = " ".join(done.stdout.split())
            self.assertIn("node b (GPU) is the quickest, or ties, for 1 of 1 workload.", text)
            self.assertRegex(text, r"4,096 b \(GPU\) 27.9 ms .* 16.4k a \(GPU\), ")

    def test_a_generated_port_that_loses_is_no_reason_to_stay_on_a_cpu(self):
        for name, least_s in (("unknown", 0.003), ("never", 1)):
            facts = {"hand_tuned_size": 4096, "hand_tuned_s": least_s}
            self.machine(name, SWEEPS[:1], gpu_flops=1e11, facts=facts)
            self.assertEqual(self.json("report", name, PATH="")[0]["outcome"], name)
        printed = self.breakeven("compare", "never", "unknown", PATH="").stdout
        self.assertIn("a hand-tuned one might win", printed)
        self.assertNotIn("at every size up to", printed)
        for file in ("choices.csv", "merged.csv"):
            rows = rows_of(self.folder / "comparison" / file)
            self.assertEqual({row["outcome"] for row in rows}, {"unknown"})

    def test_the_page_draws_time_and_cost_and_leaves_out_what_is_for_the_admin(self):
        for name, numbers in {
            "a": {"facts": {"gpu_throttled": "heat", "cpu_others_share": 0.3}, "blas_slowdown": 3},
            "b": {"has_gpu": False, "cpu_flops": 4e12},
        }.items():
            (self.folder / "private" / name).mkdir(parents=True)
            self.machine(f"private/{name}/results", SWEEPS[:1], **numbers)
        folders = sorted(self.folder.glob("private/*/results"))
        done = self.breakeven("compare", *folders, "--cost=a=3.6", PATH="")
        page = self.page()
        time = "a 137 ms [100.00%] 27.9 ms [20.33%] 2.76 ms [2.01%] b 34.4 ms [25.00%] no GPU"
        cost = "a 137 [100.00%] 27.9 [20.33%] 2.76 [2.01%] b no price no GPU"
        self.assertRegex(page, f"Time of one call [^.]*{re.escape(time)}")
        self.assertRegex(page, f"Cost of a million calls [^.]*{re.escape(cost)}")
        self.assertIn("The costs leave out node b, which has no price.", page)
        self.assertIn("other work slowed its CPU", page)
        for advice in ("nvidia-smi", "OPENBLAS_CORETYPE"):
            self.assertTrue(advice in done.stderr and advice not in page)
        self.assertNotRegex(page, "private|results|slow-blas|throttling")

    def test_a_run_without_a_gpu(self):
        self.breakeven(
            "run", "dot", "--size", 1024, "--quick", "--cpu-only", "--out", "cpu", PATH=""
        )
        rows = self.json("compare", "cpu", RECORDED, PATH="")
        self.assertEqual({row["mode"] for row in rows if row["run"] == "cpu"}, {"host"})

    def test_names_prices_and_a_node_with_no_gpu(self):
        facts = {"date": "2026-01-02T03:04:05Z", "gpu_memory_bytes": 2**34}
        self.machine("a=1", facts=facts | {"node_request": "sbatch --gres=gpu:<b>:1"})
        Machine(sweeps=SWEEPS[:3], cpu_flops=4e12, has_gpu=False).write(self.folder / "b")
        given = ["--name=a=1=Big <GPU>", "--name=./b/=Wide", "--cost=Big <GPU>=3.6", "--cost=b=1.8"]
        text = " ".join(self.breakeven("compare", "a=1", "b", *given, PATH="").stdout.split())
        # 2n³ flops at 4 TFLOP/s overtake 12n² bytes at 8 GB/s from n = 3,260; Wide costs half.
        self.assertIn(
            "matmul f32 below 2,048–4,096 4,096 Big <GPU> (GPU) 27.9 ms Wide (CPU only) 17.2", text
        )
        self.assertIn(
            "matmul f32 below 256–512 4,096 Big <GPU> (GPU) 2.76 ms Big <GPU> (GPU) 2.76", text
        )
        self.assertIn("matmul f64 at every size up to 4,096 4,096 Wide (CPU only)", text)
        self.assertIn("16 GiB 2026-01-02 3.6", text)
        page = (self.folder / "comparison/compare.html").read_text()
        self.assertTrue("--gres=gpu:&#60;b&#62;:1" in page and "<GPU>" not in page)
        row = rows_of(self.folder / "comparison/choices.csv")[0]
        self.assertEqual(
            [row[key] for key in ("data", "quickest", "cheapest", "cheapest_side", "low")],
            ["tuned copies", "Big <GPU>", "Wide", "cpu", "2048"],
        )
        self.assertEqual(
            {row["run"] for row in rows_of(self.folder / "comparison/compare.csv")}, {"a=1", "b"}
        )

    def test_the_size_to_leave_the_cpu_is_that_of_the_first_gpu_to_win(self):
        short = self.machine("short", [(*SWEEPS[0][:3], [16, 32, 64], SWEEPS[0][4])], launch_s=9e-6)
        strong = self.machine("strong", SWEEPS[:1], gpu_flops=1e14, launch_s=1e-3)
        usual = self.machine("usual", SWEEPS[:1])
        for other in (short, strong):
            self.breakeven("compare", other, usual, PATH="")
            rows = rows_of(self.folder / "comparison/choices.csv")
            self.assertEqual(
                [(row["low"], row["high"]) for row in rows], [("512", "1024"), ("128", "256")]
            )

    def test_the_shared_path_is_left_out_for_readers_and_kept_in_data(self):
        (self.folder / "far/away").mkdir(parents=True)
        names = [self.machine("far/away/node1", gpu_flops=2e12), self.machine("far/away/node2")]
        text = " ".join(self.breakeven("compare", *names, "--cost=node2=1", PATH="").stdout.split())
        self.assertIn("node2 (GPU) 2.76 ms node2 (GPU)", text)
        self.assertNotIn("away", text + (self.folder / "comparison/compare.html").read_text())
        for file, column in [("choices.csv", "quickest"), ("compare.csv", "run")]:
            rows = rows_of(self.folder / "comparison" / file)
            self.assertEqual({row[column] for row in rows} - {names[0]}, {names[1]})
        text = self.breakeven("compare", *names, f"--name={names[0]}=node2", PATH="").stdout
        self.assertIn("node2 #2 (GPU)", text)

    def test_names_and_prices_that_cannot_be(self):
        names = [self.machine("a"), self.machine("b")]
        for given, cause in [
            (["--name=c=C"], "one of the folders"),
            (["--name=a="], "a name has 1 to"),
            (["--name=a=X", "--name=b=X"], "one name of its own"),
            (["--name=a=X", "--name=a=Y"], "one name of its own"),
            (["--cost=c=1"], "a run's name or folder"),
            (["--cost=a=1", "--cost=a=2"], "a price already"),
            *(([f"--cost=a={price}"], "above 0") for price in ("", "0", "$2", "2,5", "inf")),
        ]:
            self.assertIn(cause, self.breakeven("compare", *names, *given, status=2).stderr)
        self.assertFalse((self.folder / "comparison").exists())

    def test_regressions(self):
        before, noisy = self.machine("before"), self.machine("noisy", link=4e10, scatter=0.3)
        after = self.machine("after", link=2.5e10, cpu_bytes=2e11)
        rows = self.json("compare", before, after, "--fail-on-regression", status=1, PATH="")
        changes = {
            row["mode"]: row["change"]
            for row in rows
            if (row["run"], row["workload"]) == (after, "dot")
        }
        unchanged = dict.fromkeys(["pageable", "staged", "resident"], "same")
        self.assertEqual(changes, {"host": "faster", "pinned": "slower", "tuned": "", **unchanged})
        self.breakeven("compare", before, after, PATH="")
        self.breakeven("compare", before, noisy, "--fail-on-regression", PATH="")
        for other in (
            self.machine("other", facts={"gpu": "Other"}),
            self.machine("sort", SWEEPS[3:4]),
        ):
            done = self.breakeven("compare", before, other, "--fail-on-regression", status=2)
            self.assertIn("two runs of one machine", done.stderr)

    def test_an_earlier_comparisons_regressions_do_not_linger(self):
        before, after = self.machine("before"), self.machine("after", link=1e10)
        for other, has_any in ((after, True), (self.machine("other", facts={"gpu": "B"}), False)):
            self.breakeven("compare", before, other, PATH="")
            self.assertEqual(bool(rows_of(self.folder / "comparison/regressions.csv")), has_any)

    def test_the_empty_folder_of_a_failed_job_is_named_and_left_out(self):
        (self.folder / "failed").mkdir()
        names = [self.machine("a"), "failed", self.machine("b", gpu_flops=1e12)]
        for given in (names, names[:2]):
            done = self.breakeven("compare", *given, PATH="")
            self.assertIn("Left out: failed is empty", done.stderr)
            self.assertIn("a (GPU)", done.stdout)
        self.breakeven("compare", *names[:2], "--fail-on-regression", status=2)
        self.breakeven("compare", "failed", "failed", status=2)

    def test_a_close_race_is_a_tie(self):
        names = [
            self.machine(name, gpu_flops=flops) for name, flops in (("a", 5e13), ("b", 5.001e13))
        ]
        text = " ".join(self.breakeven("compare", *names, PATH="").stdout.split())
        self.assertIn("tie: b (GPU), a (GPU) 2.76 ms", text)

    def test_an_unfinished_run_is_warned_of_and_cannot_win(self):
        quick = self.machine("quick", gpu_flops=5e14, facts={"duration_s": "", "gpu": "Quick"})
        done = self.breakeven("compare", self.machine("slow"), quick, PATH="")
        self.assertNotRegex(done.stdout, r"quick \(.PU")
        self.assertIn("quick: This run did not finish", done.stderr)
        self.assertRegex(
            self.page(), "quick 16 threads of Imagined CPU Quick - the run did not finish"
        )
        rows = rows_of(self.folder / "comparison/compare.csv")
        self.assertEqual({row["run"] for row in rows if "unfinished" in row["warnings"]}, {"quick"})

    def test_a_hundred_folders(self):
        names = [self.machine(f"node{i}", SWEEPS[:1], gpu_flops=(i + 1) * 1e12) for i in range(100)]
        self.assertIn("node99 (GPU)", self.breakeven("compare", *names, "--out", "all").stdout)
        self.assertEqual(len(rows_of(self.folder / "all/compare.csv")), 600)

    @unittest.skipUnless(shutil.which("gnuplot"), "no gnuplot")
    def test_the_page_keeps_names_as_text(self):
        name = self.machine('=<i>"`touch ran`')
        done = self.breakeven("compare", name, self.machine("plain"), "--out", "both")
        self.assertNotIn(".gp", done.stderr)
        page = (self.folder / "both/compare.html").read_text(encoding="utf-8")
        self.assertEqual((page.count("<img"), page.count("<i>")), (3, 0))
        self.assertEqual(list(self.folder.rglob("ran")), [])


unittest.main()
