(** The functions that Interval lacks, evaluated in its arithmetic at rational points.

    Each [f_at] is an interval that holds the value of [f]. Brackets.v passes from points to
    boxes. *)

From Coq Require Import Reals QArith Qreals Lra Lia.
From Interval Require Import Xreal Basic Interval Specific_bigint Specific_ops Float_full.
From Exact Require Import Arithmetic Finite Binomial Divergence Normal.
Local Open Scope R_scope.

Module F := SpecificFloat BigIntRadix2.
Module I := FloatIntervalFull F.
Module J := IntervalExt I.

Definition holds (i : I.type) (x : R) : Prop := contains (I.convert i) (Xreal x).

Lemma iter_invariant {S} (A : nat -> S -> Prop) step start (n : Z) :
  A O start -> (forall j s, A j s -> A (Datatypes.S j) (step s)) ->
  A (Z.to_nat n) (Z.iter n step start).
Proof.
  intros base next. destruct n as [| n | n]; trivial. simpl. rewrite Pos2Nat.inj_iter.
  induction (Pos.to_nat n); simpl; auto.
Qed.

Lemma INR_Z n : (0 <= n)%Z -> IZR n = INR (Z.to_nat n).
Proof. intros. now rewrite INR_IZR_INZ, Z2Nat.id. Qed.

Section Evaluation.
Variable bits : positive.

Let prec := F.PtoP bits.
Let int := I.fromZ prec.
Local Infix "[+]" := (I.add prec) (at level 50, left associativity).
Local Infix "[-]" := (I.sub prec) (at level 50, left associativity).
Local Infix "[*]" := (I.mul prec) (at level 40, left associativity).
Local Infix "[/]" := (I.div prec) (at level 40, left associativity).

Ltac by_operations :=
  unfold holds in *;
  repeat lazymatch goal with
         | |- contains (I.convert (I.add _ _ _)) _ => apply J.add_correct
         | |- contains (I.convert (I.sub _ _ _)) _ => apply J.sub_correct
         | |- contains (I.convert (I.mul _ _ _)) _ => apply J.mul_correct
         | |- contains (I.convert (I.div _ _ _)) _ => apply J.div_correct
         | |- contains (I.convert (I.neg _)) _ => apply J.neg_correct
         | |- contains (I.convert (I.ln _ _)) _ => apply J.ln_correct
         | |- contains (I.convert (I.sqrt _ _)) _ => apply J.sqrt_correct
         | |- contains (I.convert (I.exp _ _)) _ => apply (I.exp_correct _ _ (Xreal _))
         | |- contains (I.convert (I.pi _)) _ => apply I.pi_correct
         | |- contains (I.convert (int _)) _ => apply I.fromZ_correct
         | |- _ => assumption
         end.

Definition rational (q : Q) : I.type := int (Qnum q) [/] int (QDen q).

Lemma rational_holds q : holds (rational q) (Q2R q).
Proof. unfold rational. change (Q2R q) with (IZR (Qnum q) / IZR (QDen q)). by_operations. Qed.

Definition surely_le (i j : I.type) : bool :=
  match I.sign_large (j [-] i) with Xgt | Xeq => true | _ => false end.

Lemma surely_le_sound i j x y : holds i x -> holds j y -> surely_le i j = true -> x <= y.
Proof.
  intros Hx Hy. assert (gap : holds (j [-] i) (y - x)) by by_operations.
  unfold surely_le. generalize (I.sign_large_correct (j [-] i)).
  destruct I.sign_large; intros sign [=]; specialize (sign _ gap); [injection sign | simpl in sign];
    lra.
Qed.

(** * Factorials and binomial sums *)

Definition factorial_at (n : Z) : I.type :=
  snd (Z.iter n (fun '(i, product) => (i + 1, int (i + 1) [*] product)%Z) (0%Z, int 1)).

Lemma factorial_holds n : holds (factorial_at n) (factorial (IZR n)).
Proof.
  unfold factorial, natural, factorial_at. rewrite Int_part_IZR.
  apply (iter_invariant (fun j s => fst s = Z.of_nat j /\ holds (snd s) (INR (fact j)))).
  - split; [easy | apply I.fromZ_correct].
  - intros j [i product]. cbn [fst snd]. intros [-> ?]. split; [lia |].
    rewrite fact_simpl, mult_INR, S_INR, (INR_IZR_INZ j), <- plus_IZR. by_operations.
Qed.

(* After [k] steps: [k], the [k]-th term of the expansion of [(x + y)^n], and the sum of those
   before it. *)
Definition expansion_at (n k : Z) (x y : I.type) : Z * I.type * I.type :=
  let ratio := x [/] y in
  Z.iter k (fun '(i, term, total) =>
    (i + 1, term [*] (int n [-] int i) [*] ratio [/] int (i + 1), total [+] term)%Z)
    (0%Z, I.power_int prec y n, int 0).

Lemma expansion_holds n k xi yi x y : (0 <= n)%Z -> y <> 0 -> holds xi x -> holds yi y ->
  holds (snd (fst (expansion_at n k xi yi))) (binomial_term (Z.to_nat n) x y (Z.to_nat k)) /\
  holds (snd (expansion_at n k xi yi)) (sum_below (Z.to_nat k) (binomial_term (Z.to_nat n) x y)).
Proof.
  intros size nonzero Hx Hy. set (term := binomial_term (Z.to_nat n) x y). unfold expansion_at.
  apply (iter_invariant (fun j s =>
    fst (fst s) = Z.of_nat j /\ holds (snd (fst s)) (term j) /\ holds (snd s) (sum_below j term))).
  - cbn [fst snd sum_below]. split; [easy | split; [| by_operations]].
    unfold term, binomial_term.
    rewrite pascal_zero, Nat.sub_0_r, !Rmult_1_l, pow_powerRZ, Z2Nat.id by easy.
    now apply J.power_int_correct.
  - intros j [[i t] total]. cbn [fst snd sum_below]. intros (-> & ? & ?).
    split; [lia | split; [| by_operations]].
    unfold term. rewrite binomial_term_succ, <- INR_Z, S_INR, (INR_IZR_INZ j), <- plus_IZR by easy.
    by_operations.
Qed.

Definition choose_at (n k : Z) : I.type :=
  if ((k <? 0) || (n <? k))%Z then int 0 else snd (fst (expansion_at n k (int 1) (int 1))).

Lemma choose_holds n k : (0 <= n)%Z -> holds (choose_at n k) (choose (IZR n) (IZR k)).
Proof.
  intros size. unfold choose_at, choose, natural. rewrite !Int_part_IZR.
  destruct Rle_dec as [?%le_IZR | ?%Rnot_le_lt%lt_IZR], (Z.ltb_spec k 0); try lia;
    [| apply I.fromZ_correct].
  destruct (Z.ltb_spec n k); [rewrite pascal_beyond by lia; apply I.fromZ_correct |].
  destruct (expansion_holds n k (int 1) (int 1) 1 1) as [term _]; try (by_operations; lra).
  unfold binomial_term in term. now rewrite !pow1, !Rmult_1_r in term.
Qed.

(* The shorter of the two tails is summed, unless its first term is 0. *)
Definition binomial_cdf_at (k n : Z) (p : Q) : I.type :=
  let x := rational p in let y := int 1 [-] x in
  if Qeq_bool p 0 || (negb (Qeq_bool p 1) && (2 * k <? n)%Z) then snd (expansion_at n (k + 1) x y)
  else int 1 [-] snd (expansion_at n (n - k) y x).

Lemma Qeq_bool_spec p (z : Z) : reflect (Q2R p = IZR z) (Qeq_bool p (z # 1)).
Proof.
  apply iff_reflect. rewrite Qeq_bool_iff.
  replace (IZR z) with (Q2R (z # 1)) by (unfold Q2R; simpl; field).
  split; [apply eqR_Qeq | apply Qeq_eqR].
Qed.

Lemma binomial_cdf_holds k n p : (0 <= k <= n)%Z ->
  holds (binomial_cdf_at k n p) (binomial_cdf (IZR k) (IZR n) (Q2R p)).
Proof.
  intros range. rewrite (INR_Z k), (INR_Z n), binomial_cdf_fewer by lia.
  pose proof (rational_holds p). assert (holds (int 1 [-] rational p) (1 - Q2R p)) by by_operations.
  unfold binomial_cdf_at. destruct (_ || _) eqn:direct.
  - replace (S (Z.to_nat k)) with (Z.to_nat (k + 1)) by lia.
    apply expansion_holds; trivial; [lia |].
    destruct (Qeq_bool_spec p 0), (Qeq_bool_spec p 1); easy || lra.
  - pose proof (fewer_mirror (Z.to_nat n) (Q2R p) (S (Z.to_nat k)) (Z.to_nat (n - k)) ltac:(lia)).
    replace (fewer _ _ _) with (1 - fewer (Z.to_nat n) (Z.to_nat (n - k)) (1 - Q2R p)) by lra.
    apply J.sub_correct; [apply I.fromZ_correct |]. unfold fewer.
    replace (1 - (1 - Q2R p)) with (Q2R p) by ring.
    apply expansion_holds; trivial; [lia | now destruct (Qeq_bool_spec p 0)].
Qed.

(** * The divergence *)

Definition weighted_log_at (p q : Q) : I.type :=
  if Qeq_bool p 0 then int 0 else rational p [*] I.ln prec (rational (p / q)).

Lemma weighted_log_holds p q : holds (weighted_log_at p q) (Q2R p * ln (Q2R p / Q2R q)).
Proof.
  unfold weighted_log_at.
  destruct (Qeq_bool_spec p 0) as [-> | _]; [rewrite Rmult_0_l; by_operations |].
  pose proof (rational_holds p). pose proof (rational_holds (p / q)) as quotient.
  unfold Qdiv in quotient at 2. rewrite Q2R_mult, RMicromega.Q2R_inv_ext in quotient.
  destruct (Qeq_bool_spec q 0) as [zero | _]; [rewrite zero; unfold Rdiv; rewrite Rinv_0 |];
    by_operations.
Qed.

Definition binary_kl_at (p q : Q) : I.type :=
  if Qeq_bool p q then int 0 else weighted_log_at p q [+] weighted_log_at (1 - p) (1 - q).

Lemma Q2R_flip p : Q2R (1 - p) = 1 - Q2R p.
Proof. now rewrite Q2R_minus, RMicromega.Q2R_1. Qed.

Lemma binary_kl_holds p q : holds (binary_kl_at p q) (binary_kl (Q2R p) (Q2R q)).
Proof.
  unfold binary_kl_at. destruct (Qeq_bool p q) eqn:same.
  - apply Qeq_bool_iff, Qeq_eqR in same. rewrite same, binary_kl_same. by_operations.
  - apply J.add_correct; rewrite <- ?Q2R_flip; apply weighted_log_holds.
Qed.

(** * The normal distribution, from [count] terms of its series *)

Definition normal_cdf_at (count : Z) (q : Q) : I.type :=
  let x := rational q in
  let '(_, term, total) :=
    Z.iter count (fun '(i, term, total) =>
                    let odd := x [*] term [/] (int 2 [*] int i [+] int 1) in ((i + 1)%Z, x [*] odd,
                      total [+] odd))
      (0%Z, int 1, int 0) in
  int 1 [/] int 2 [+]
  (I.exp prec (I.neg (x [*] x) [/] int 2) [*] total [+] I.join (int 0) (int 1) [*] (x [*] term))
  [/] I.sqrt prec (int 2 [*] I.pi prec).

Lemma normal_cdf_holds count q : holds (normal_cdf_at count q) (normal_cdf (Q2R q)).
Proof.
  unfold normal_cdf_at, normal_cdf. pose proof (rational_holds q). set (x := Q2R q) in *.
  set (state := Z.iter _ _ _).
  set (A j (s : Z * I.type * I.type) :=
         fst (fst s) = Z.of_nat j /\ holds (snd (fst s)) (even_term x j) /\
         holds (snd s) (odd_sum x j)).
  assert (found : A (Z.to_nat count) state).
  { apply iter_invariant; unfold A;
      [cbn [fst snd even_term odd_sum]; split; [easy | split; by_operations] |].
    intros j [[i term] total]. cbn [fst snd even_term odd_sum]. intros (-> & ? & ?).
    rewrite INR_IZR_INZ. split; [lia | split; by_operations]. }
  destruct state as [[i term] total], found as (_ & ? & ?), (area_series x (Z.to_nat count))
    as (part & ? & ->).
  unfold bell. by_operations.
Qed.

End Evaluation.
