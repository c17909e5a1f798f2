"""A table with several readings gets one refusal, whose first command gives the right answer."""

import json
import shlex

import pytest
from commands import run


def rows(header, line, count=12):
    return header + "\n" + "".join(line(k) + "\n" for k in range(count))


def long(header):
    return rows(header, lambda k: f"{k // 2},{'ab'[k % 2]},{int(k % 4 != 0)}")


NESTED = "".join(
    json.dumps({"id": k, "prompt": "p", "scores": {"a": k % 2, "b": 1}}) + "\n" for k in range(12)
)
REPEATS = rows("id,question_id,a,b", lambda k: f"{k},q{k // 3},1,0")
PREDICTIONS = rows("a,b,y_true", lambda k: f"0,{k % 2},{k % 2}")
WORDS = rows("text,gold,a,b", lambda k: f"t{k},{'xy'[k % 2]},x,{'xy'[k % 2]}")

SORTED = rows("doc_id,engine,acc", lambda k: f"{k % 300},{'ab'[k // 300]},{k // 300}", 600)
FAR = rows("id,engine,acc,text", lambda k: f"{k % 99},{'ab'[k // 99]},{k // 99},{'x' * 9999}", 198)
SEEDS = rows("id,lr,seed,acc", lambda k: f"{k // 4},{k % 2 + 2},{k // 2 % 2},{k % 2}")
TOPICS = rows("id,topic,acc", lambda k: f"{k // 2},{'xy'[k // 6]},1")
TASKS = rows("id,task,model,acc", lambda k: f"{k // 4},{'xy'[k // 2 % 2]},{'ab'[k % 2]},{k % 2}")
PATHS = "".join(
    json.dumps({"id": k // 2, "meta": {"model": "ab"[k % 2]}, "em": k % 2, "f1": k % 2}) + "\n"
    for k in range(12)
)


def select(table, words):
    return run("select", "-", "alpha=0.1", "--json", *shlex.split(words), input=table)


@pytest.mark.parametrize(
    ("table", "words", "selected", "n"),
    [
        (long("doc_id,model,correct"), "--losses", "b", "6"),
        (long("doc_id,model,correct"), "", "b", "6"),
        (long("doc_id,model,correct"), "--losses --higher-is-better --ignore model", "b", "6"),
        (long("doc_id,model,correct"), "--losses --map doc_id=id --map correct=accuracy", "b", "6"),
        (long("questionId,llm,is_error"), "--losses --ignore llm --ignore questionId", "a", "6"),
        (SORTED, "--losses", "b", "300"),
        (FAR, "--losses --map id=id --map acc=accuracy --ignore text", "b", "99"),
        (SEEDS, "--losses", "3", "3"),
        (TOPICS, "--losses --map id=id --map acc=accuracy", "acc", "6"),
        (TOPICS, "--losses", "acc", "6"),
        ("Name,train/train_acc,train/test_acc\na,0.9,0.6\nb,0.8,0.7\n", "n=9", "b", None),
        (rows("y,a,b", lambda k: f"{k % 2},{0:e},{k % 2:e}"), "--losses", "b", "12"),
        (TASKS, "--losses", "b", "3"),
        (PATHS, "--losses", "b", "6"),
        (
            rows("id,model,y_true,y_pred", lambda k: f"{k // 2},{'ab'[k % 2]},1,{k % 2}"),
            "",
            "b",
            "6",
        ),
        (rows("doc_id,question,score", lambda k: f"{k},q{k},{k / 16}"), "", "score", "12"),
        ("model,seed,acc\na,0,0.5\na,1,0.6\nb,0,0.7\nb,1,0.6\n", "n=9", "b, 0", None),
        ("model,val_f1,val_acc\na,0.9,0.6\nb,0.8,0.7\n", "n=9", "b", None),
        (
            "Start Time,Run ID,acc\n2021-12-07 15:43,x,0.6\n2021-12-08 15:43,y,0.7\n",
            "n=9",
            "y",
            None,
        ),
        (NESTED, "--losses", "scores.b", "12"),
        (REPEATS, "--losses", "b", "4"),
        (REPEATS, "--losses --ignore question_id", "b", "4"),
        (REPEATS, "--losses --map a=loss --map b=loss", "b", "4"),
        (rows("image,a,b", lambda k: f"{k // 2}.png,1,0"), "--losses", "b", "6"),
        (PREDICTIONS, "--losses", "b", "12"),
        (PREDICTIONS, "--losses --ignore y_true", "b", "12"),
        (PREDICTIONS.replace("y_true", "GroundTruth"), "--losses", "b", "12"),
        (WORDS, "--losses", "b", "12"),
        (WORDS.replace("\nt1,", "\nt0,"), "--losses --map gold=label", "b", "11"),
        (rows("treeaccuracy,svmAcc", lambda k: "0,1"), "--losses", "svmAcc", "12"),
        (rows("a_err,b_err", lambda k: "1,0"), "--losses --higher-is-better", "b_err", "12"),
        ("model,top1,top1_err,img_size\na,71.5,28.5,224\nb,81.4,18.6,336\n", "n=9", "b", None),
        ("number,value,params_lr,state\n0,0.3,1,COMPLETE\n1,0.2,2,COMPLETE\n", "n=9", "1", None),
        ("Name,train_acc,val_loss,val_acc\na,0.9,1.5,0.7\nb,0.8,1.9,0.75\n", "n=9", "b", None),
        ("model,img_size,top1\na,224,71.5\na,336,72.5\nb,224,70\n", "n=9", "a, 336", None),
        ("name,risk,sise\na,0.1,1000000\nb,0.12,1\n", "n=100", "b", None),
    ],
    ids=lambda x: str(x)[:24],
)
def test_the_first_advice_is_right(table, words, selected, n):
    refusal = select(table, words)
    assert (refusal.exit_code, "The columns are" in refusal.stderr) == (2, True)
    advice = next(line for line in refusal.stderr.splitlines() if line.startswith("  exact "))
    found = json.loads(run(*shlex.split(advice)[1:], input=table).stdout)
    assert (found["selected"], found.get("n")) == (selected, n)


def test_a_heading_that_does_not_tell_the_direction_gets_both():
    text = select("number,value\n0,0.3\n1,0.2\n", "n=9").stderr
    assert ("value=risk" in text, "value=accuracy" in text) == (True, True)


@pytest.mark.parametrize("heading", ["val_auc", "macro_f1", "RMSE", "train_acc", "best_val_acc"])
def test_no_command_is_offered_for_what_is_no_mean_over_fresh_examples(heading):
    text = select(f"model,lr,{heading}\na,0.1,0.3\nb,0.2,0.2\n", "n=9").stderr
    assert ("  exact " in text, f"{heading} holds no such mean" in text) == (False, True)


@pytest.mark.parametrize("table", ["model,val_loss\na,0.3\nb,0.2\n", "model,correct\na,81\nb,7\n"])
def test_the_range_of_a_log_loss_or_of_a_count_is_not_guessed(table):
    assert "loss_range=GREATEST_POSSIBLE" in select(table, "n=900").stderr


def test_a_mapped_mean_over_folds_is_refused():
    done = select("run,cv_acc\na,0.5\n", "n=9 --map run=name --map cv_acc=accuracy")
    assert (done.exit_code, "cross-validation" in done.stderr) == (2, True)


def test_predictions_in_another_code_are_not_offered_as_losses():
    table = rows("gold,a,b", lambda k: f"{'xy'[k % 2]},0,{k % 2}")
    text = select(table, "--losses --map gold=label").stderr
    assert ("no value in common" in text, "  exact " in text) == (True, False)


def with_split(heading, first, rest):
    return rows(f"id,{heading},a,b", lambda k: f"{k},{first if k < 299 else rest},0,1", 300)


LOSSES = "--losses --map id=id --map a=loss --map b=loss"
SCORES = "n=500 --map model=name --map acc=accuracy"


@pytest.mark.parametrize(
    ("table", "words", "column", "message"),
    [
        (with_split("split", "train", "test"), "--losses", "split", "training data"),
        (with_split("Data Set", "Validation", "Training"), LOSSES, "'Data Set'", "training data"),
        (with_split("is_train", "True", "False"), LOSSES, "is_train", "training data"),
        ("model,phase,acc\na,train,0.9\nb,val,0.8\n", SCORES, "phase", "training data"),
        ("model,num_examples,acc\na,50,0.9\nb,500,0.8\n", SCORES, "num_examples", "holds 50,"),
        ("model,n,acc\na,50.0,0.9\nb,,0.8\n", SCORES, "n", "less than n=500"),
    ],
    ids=lambda x: str(x)[:24],
)
def test_a_column_that_speaks_against_the_guarantee_must_be_ignored(table, words, column, message):
    refusal = select(table, words)
    assert (refusal.exit_code, message in refusal.stderr) == (2, True)
    assert json.loads(select(table, f"{words} --ignore {column}").stdout)["selected"] == "a"


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (with_split("split", "train", "train"), LOSSES),
        (with_split("split", "val", "test"), LOSSES),
        ("model,test_size,n_test,acc\na,0.2,500,0.9\nb,0.2,500,0.8\n", SCORES),
    ],
    ids=lambda x: str(x)[:24],
)
def test_such_a_column_may_agree_with_it(table, words):
    assert json.loads(select(table, words).stdout)["selected"] == "a"


@pytest.mark.parametrize(("last", "said"), [("1", True), ("0.5", False)])
def test_zero_one_losses_are_pointed_out(last, said):
    assert ("binomial bound applies" in select(f"a\n0\n{last}\n", "--losses").stderr) == said


def test_the_best_few_come_first():
    table = rows("name,risk", lambda k: f"m{k},{(30 - k) / 100}", 30)
    lines = run("select", "-", "n=999", "alpha=0.1", "--top=2", input=table).stdout.splitlines()
    assert lines[0] == "selected: m29"
    assert [line.split()[0] for line in lines[3:7]] == ["name", "m29", "m28", "..."]
