(* The empirical Bernstein bound of Maurer and Pontil.

   Bernstein's inequality bounds the mean by the true variance, and that is seldom much more than
   the sample variance. The latter is an average of sums over disjoint pairs of observations, so its
   exponential moments are at most those of one such sum. *)

From Coq Require Import Reals Lra Lia List.
From Coquelicot Require Import Hierarchy Derive AutoDerive.
From Exact Require Import Arithmetic Hoeffding Sums Rearrangement Measurability Integral
  Independence.
Local Open Scope R_scope.

Lemma exp_le_bernstein z s : z <= s < 3 -> exp z <= 1 + z + z ^ 2 / (2 * (1 - s / 3)).
Proof.
  intros range. assert (pade : forall x, 0 <= 6 + 4 * x + x ^ 2 - (6 - 2 * x) * exp x).
  { apply (nonneg_of_convex _ (fun x => 4 + 2 * x - (4 - 2 * x) * exp x) (fun x =>
      2 - 2 * (1 - x) * exp x)).
    1, 2: intros x; auto_derive; [easy | ring].
    1, 2: rewrite exp_0; ring.
    intros x. pose proof (exp_ineq1_le (- x)). pose proof (exp_pos x).
    assert (exp (- x) * exp x = 1) by (rewrite exp_Ropp; field; lra). nra. }
  specialize (pade z). pose proof (exp_ineq1_le z). apply (Rmult_le_reg_l (6 - 2 * s)); [lra |].
  replace (_ * (1 + z + _)) with ((6 - 2 * s) * (1 + z) + 3 * z ^ 2) by (field; lra). nra.
Qed.

(** * The sample variance *)

Section Lists.
Context {T : Type}.
Implicit Types (l : list T) (x : T -> R).

Definition size l : R := total (fun _ => 1) l.

Definition spread l x : R := size l * total (fun k => x k ^ 2) l - total x l ^ 2.

Definition variance l x : R := spread l x / (size l * (size l - 1)).

Lemma variance_centred l x : size l <> 0 ->
  variance l x = total (fun k => (x k - total x l / size l) ^ 2) l / (size l - 1).
Proof.
  intros some. unfold variance, Rdiv at 1 2. rewrite Rinv_mult, <- Rmult_assoc. f_equal.
  assert (expanded : forall c, total (fun k => (x k - c) ^ 2) l
                               = total (fun k => x k ^ 2) l - 2 * c * total x l + c ^ 2 * size l).
  { clear some. unfold size.
    induction l as [| k l IH]; intros c; cbn [total]; [| rewrite IH]; ring. }
  rewrite expanded. unfold spread. now field.
Qed.

Definition without (t : T) : list T -> list T := select (fun k => k <> t).

Lemma size_length l : size l = INR (length l).
Proof. induction l; [easy |]. cbn [length]. rewrite S_INR. unfold size in *. simpl. lra. Qed.

Lemma total_without f t l : NoDup l -> In t l -> total f (without t l) = total f l - f t.
Proof.
  unfold without. rewrite total_select. induction 1 as [| k l fresh _ IH]; [easy |]. simpl.
  intros [-> | later].
  - rewrite indicator_false, (total_congr _ f)
      by (intros; rewrite ?indicator_true; congruence || ring). ring.
  - rewrite IH, indicator_true by congruence. ring.
Qed.

Lemma total_quadratic (g : R -> R) x l :
  (forall y, g y = g 0 + (g 1 - g (-1)) / 2 * y + ((g 1 + g (-1)) / 2 - g 0) * y ^ 2) ->
  total (fun k => g (x k)) l
  = g 0 * size l + (g 1 - g (-1)) / 2 * total x l + ((g 1 + g (-1)) / 2 - g 0) * total (fun k =>
    x k ^ 2) l.
Proof.
  intros same. unfold size.
  induction l as [| k l IH]; cbn [total]; [| rewrite IH, (same (x k))]; ring.
Qed.

Lemma within_without G t l : within G l -> within (fun k => G k /\ k <> t) (without t l).
Proof.
  intros [distinct guarded]. split; [now apply NoDup_filter | intros k []%in_select; auto].
Qed.

(* Take out a pair in every way. [c] scales the spread of the rest. *)
Lemma spread_by_pairs c l x : NoDup l ->
  total (fun i =>
    total (fun j => (x i - x j) ^ 2 / 2 + c * spread (without j (without i l)) x) (without i l)) l
  = (1 + c * (size l - 2) * (size l - 3)) * spread l x.
Proof.
  intros distinct. set (N := size l). set (S := total x l). set (Q := total (fun k => x k ^ 2) l).
  set (g a b := (a - b) ^ 2 / 2 + c * ((N - 2) * (Q - a ^ 2 - b ^ 2) - (S - a - b) ^ 2)).
  set (row a := g a 0 * N + (g a 1 - g a (-1)) / 2 * S +
    ((g a 1 + g a (-1)) / 2 - g a 0) * Q - g a a).
  rewrite (total_congr _ (fun i => row (x i))).
  - rewrite total_quadratic by (intros; unfold row, g; field). unfold spread. fold N S Q.
    unfold row, g. field.
  - intros i Hi. rewrite (total_congr _ (fun j => g (x i) (x j))).
    + rewrite total_without, total_quadratic by (easy || (intros; unfold g; field)). reflexivity.
    + intros j Hj. unfold spread, size. rewrite !total_without by (easy || now apply NoDup_filter).
      unfold g, N, S, Q, size. ring.
Qed.

End Lists.

(** * Exponential moments *)

Section Moments.
Context {Omega : Space} {T : Type}.
Implicit Types (F : Omega -> R) (l : list T).

Definition moment_le F (c : R) : Prop :=
  random_variable F /\ integrable (fun w => exp (F w)) /\ E (fun w => exp (F w)) <= exp c.

Lemma moment_le_of_bound F Y c m :
  random_variable F -> expects Y m -> (forall w, exp (F w) <= Y w) ->
  m <= exp c -> moment_le F c.
Proof.
  intros HF HY below small. split; [easy |].
  destruct (dominated _ Y m (random_exp F HF) HY);
    [split; [left; apply exp_pos | easy] | split; [easy | lra]].
Qed.

Lemma moment_le_ext F F' c c' :
  moment_le F c -> (forall w, F w = F' w) -> c = c' -> moment_le F' c'.
Proof. now intros HF <-%FunctionalExtensionality.functional_extensionality <-. Qed.

Lemma moment_le_zero : moment_le (fun _ => 0) 0.
Proof.
  apply (moment_le_of_bound _ _ _ _ (random_const 0) (expects_const (exp 0))); intros; lra.
Qed.

Lemma moment_le_tail F c t (A : Omega -> Prop) :
  moment_le F c -> (forall w, A w -> c + t <= F w) -> P A <= exp (- t).
Proof.
  intros (HF & finite%expects_self & small) large. apply (Rle_trans _ _ _ (P_mono _ _ large)).
  apply (Rmult_le_reg_l (exp (c + t))); [apply exp_pos |]. rewrite <- exp_plus.
  replace (c + t + - t) with c by ring. eapply Rle_trans, small.
  apply (expects_le _ _ _ _
    (expects_scale _ _ _ (expects_indicator _ (event_le _ _ (random_const _) HF))) finite).
  intros w. pose proof (exp_pos (F w)). pose proof (exp_le_exp (c + t) (F w)).
  split_indicators; lra.
Qed.

Lemma moment_le_add F F' c c' :
  independent_pair F F' -> moment_le F c -> moment_le F' c' ->
  moment_le (fun w => F w + F' w) (c + c').
Proof.
  intros pair (HF & first & ?) (HF' & second & ?).
  apply (moment_le_of_bound _ _ _ _ (random_add _ _ HF HF')
    (expects_mul F F' exp exp pair first second)).
  - intros w. rewrite exp_plus. lra.
  - rewrite exp_plus. apply Rmult_le_compat; trivial.
    all: eapply (expects_le _ _ _ _ (expects_const 0));
      [now apply expects_self | left; apply exp_pos].
Qed.

(* Jensen's inequality, by the tangent at the average. *)
Lemma moment_le_average (F : T -> Omega -> R) c l :
  0 < size l -> (forall k, In k l -> moment_le (F k) c) ->
  moment_le (fun w => total (fun k => F k w) l / size l) c.
Proof.
  intros positive each. eapply moment_le_of_bound.
  - apply random_div, random_total, each.
  - apply (expects_scale (/ size l)), (expects_total (fun k w => exp (F k w)) l), each.
  - intros w. cbv beta. set (a := total _ l / size l). apply (Rmult_le_reg_l _ _ _ positive).
    rewrite <- Rmult_assoc, Rinv_r, Rmult_1_l by lra.
    apply Rle_trans with (total (fun k => exp a * (1 - a) * 1 + exp a * F k w) l).
    + rewrite total_add, !total_mul. fold (size l). right. generalize (exp a). intros. unfold a.
      field. lra.
    + apply total_le_total. intros k _. rewrite <- (Rplus_minus a (F k w)) at 2. rewrite exp_plus.
      generalize (exp_pos a) (exp_ineq1_le (F k w - a)). nra.
  - apply (Rmult_le_reg_l _ _ _ positive).
    rewrite <- Rmult_assoc, Rinv_r, Rmult_1_l, Rmult_comm by lra.
    unfold size. rewrite <- total_mul. apply total_le_total. intros k Hk. rewrite Rmult_1_r.
    now apply each.
Qed.

(** * Independent observations in [0, 1] with one mean and one variance *)

Variables (G : T -> Prop) (X : T -> Omega -> R) (m v : R).
Hypothesis HX : independent G X.
Hypothesis range : forall k w, G k -> 0 <= X k w <= 1.
Hypothesis moments : forall k, G k -> E (X k) = m /\ E (fun w => (X k w - m) ^ 2) = v.

Lemma centred k : G k ->
  0 <= m <= 1 /\ expects (fun w => X k w - m) 0 /\ expects (fun w => (X k w - m) ^ 2) v.
Proof.
  intros Gk. destruct (moments k Gk) as [mean spread].
  pose proof (bounded_of_range _ 0 1 (proj1 HX k Gk) (fun w => range k w Gk)) as bounded.
  assert (first : expects (X k) m) by (split; [now apply integrable_bounded | easy]).
  split; [split; [apply (expects_le _ _ _ _ (expects_const 0) first) |
    apply (expects_le _ _ _ _ first (expects_const 1))];
          intros; now apply range |].
  split; [rewrite <- (Rplus_opp_r m); apply (expects_add _ _ _ _ first (expects_const _)) |].
  split; [| easy]. apply integrable_bounded.
  pose proof (bounded_add _ _ bounded (bounded_const (- m))).
  apply (bounded_mul (fun w => X k w - m)), (bounded_mul (fun w => X k w - m)), bounded_const; easy.
Qed.

Lemma function_of_total (f : R -> R) l :
  within G l -> (forall k, G k -> random_variable (fun w => f (X k w))) ->
  function_of (fun k => In k l) X (fun w => total (fun k => f (X k w)) l).
Proof.
  intros [_ guarded] each. split; [apply (random_total (fun k w => f (X k w))); auto |].
  intros u w same. apply total_congr. intros k member. now rewrite same.
Qed.

Lemma moment_le_shortfall s u l : 0 <= s < 3 -> v <= u -> within G l ->
  moment_le (fun w => total (fun k => s * (m - X k w)) l)
    (size l * (u * (s ^ 2 / (2 * (1 - s / 3))))).
Proof.
  intros tilt wider [distinct guarded]. set (c := s ^ 2 / (2 * (1 - s / 3))).
  assert (0 <= c) by (apply Rle_mult_inv_pos; nra).
  assert (each : forall k, G k -> random_variable (fun w => s * (m - X k w))).
  { intros k Gk. apply random_mul, random_sub, HX; auto using random_const. }
  induction distinct as [| t l fresh distinct IH]; unfold size; cbn [total];
    [rewrite Rmult_0_l; apply moment_le_zero |].
  assert (Gt : G t) by (apply guarded; now left).
  assert (rest : forall k, In k l -> G k) by auto with datatypes.
  rewrite Rmult_plus_distr_r. apply moment_le_add; [| | now apply IH].
  - apply (independent_groups G (eq t) (fun k => In k l) X _ _ HX); [now intros k <- | | |].
    + intros k member. split; [auto | congruence].
    + split; [auto | intros x w <-; easy].
    + now apply (function_of_total (fun x => s * (m - x))).
  - destruct (centred t Gt) as (? & first & second).
    apply (moment_le_of_bound _ _ _ _ (each t Gt)
             (expects_add _ _ _ _ (expects_add _ _ _ _ (expects_const 1)
               (expects_scale (- s) _ _ first)) (expects_scale c _ _ second))).
    + intros w. pose proof (range t w Gt). eapply Rle_trans; [apply (exp_le_bernstein _ s); nra |].
      right. unfold c. field. lra.
    + pose proof (exp_ineq1_le (1 * (u * c))). nra.
Qed.

Lemma moment_le_pair s i j : 0 <= s -> G i -> G j -> i <> j ->
  moment_le (fun w => - s * ((X i w - X j w) ^ 2 / 2)) (v * (s ^ 2 / 4 - s)).
Proof.
  intros tilt Gi Gj apart.
  destruct (centred i Gi) as (_ & Xi & Xii), (centred j Gj) as (_ & Xj & Xjj).
  assert (pair : independent_pair (X i) (X j)).
  { apply (independent_groups G (eq i) (eq j) X _ _ HX); eauto using function_of_member;
      now intros k <-. }
  pose proof (expects_mul _ _ (fun x => x - m) (fun x => x - m) pair (proj1 Xi) (proj1 Xj))
    as cross.
  cbv beta in cross. rewrite (proj2 Xi) in cross. set (h w := (X i w - X j w) ^ 2 / 2).
  assert (mean : expects h v).
  { replace v with (/ 2 * (v + v) + -1 * (0 * E (fun w => X j w - m))) by field.
    apply (expects_add_mul _ _ _ _ _ _ (expects_scale _ _ _ (expects_add _ _ _ _ Xii Xjj)) cross).
    intros w. unfold h. field. }
  apply (moment_le_of_bound _ _ _ _ (random_mul _ h (random_const (- s)) (proj1 (proj1 mean)))
           (expects_add _ _ _ _ (expects_const 1) (expects_scale (s ^ 2 / 4 - s) _ _ mean))).
  - intros w. assert (0 <= h w <= / 2)
      by (unfold h; generalize (range i w Gi) (range j w Gj) (pow2_ge_0 (X i w - X j w)); nra).
    eapply Rle_trans; [apply (exp_le_bernstein _ 0); nra |].
    assert (0 <= s ^ 2 * (h w * (/ 2 - h w))) by (apply Rmult_le_pos; nra). unfold Rdiv.
    rewrite Rmult_0_l, Rminus_0_r. lra.
  - pose proof (exp_ineq1_le (v * (s ^ 2 / 4 - s))). lra.
Qed.

Lemma function_of_spread c l :
  within G l -> function_of (fun k => In k l) X (fun w => c * spread l (fun k => X k w)).
Proof.
  intros finite. destruct (function_of_total (fun x => x) l finite) as [HS first]; [apply HX |].
  destruct (function_of_total (fun x => x ^ 2) l finite)
    as [HQ second]; [intros; now apply random_square, HX |].
  unfold spread. split; [| intros x w same; now rewrite (first x w same), (second x w same)].
  apply random_mul, random_sub, random_square; auto using random_const, random_mul.
Qed.

Lemma moment_le_variance s pairs : 0 <= s -> forall l, within G l -> 2 * INR pairs <= size l ->
  moment_le (fun w => - s * INR pairs * variance l (fun k => X k w))
    (INR pairs * (v * (s ^ 2 / 4 - s))).
Proof.
  intros tilt. induction pairs as [| q IH]; intros l finite enough.
  { apply (moment_le_ext _ _ _ _ moment_le_zero); intros; simpl; ring. }
  rewrite S_INR in *. pose proof (pos_INR q). set (N := size l) in *.
  set (c := INR q / ((N - 2) * (N - 3))). assert (scaled : c * (N - 2) * (N - 3) = INR q).
  { unfold c. destruct q as [| q]; [simpl; lra |]. rewrite S_INR in *. pose proof (pos_INR q).
    field. lra. }
  assert (one_less : forall i, In i l -> size (without i l) = N - 1)
    by (intros i; exact (total_without (fun _ => 1) i l (proj1 finite))).
  set (F i j w :=
    - s * ((X i w - X j w) ^ 2 / 2 + c * spread (without j (without i l)) (fun k => X k w))).
  eapply moment_le_ext;
    [apply (moment_le_average (fun i w => total (fun j => F i j w) (without i l) / (N - 1)) _ l) | |
      reflexivity].
  - fold N. lra.
  - intros i Hi. rewrite <- (one_less i Hi).
    apply (moment_le_average (F i)); [rewrite one_less; [lra | easy] |].
    intros j Hj. pose proof (within_without _ i _ finite) as first.
    pose proof (within_without _ j _ first) as second.
    set (rest := without j (without i l)) in *. destruct (proj2 first j Hj) as [Gj apart].
    assert (Gi : G i) by now apply finite.
    assert (inside : within G rest) by now apply within_subset with (2 := second).
    assert (two_less : size rest = N - 2).
    { unfold rest, size.
      rewrite total_without;
        [fold (size (without i l)); rewrite one_less; [ring |] | apply first |]; easy. }
    pose proof (moment_le_pair s i j tilt Gi Gj ltac:(congruence)) as pair.
    assert (others : moment_le (fun w => - s * c * spread rest (fun k => X k w))
      (INR q * (v * (s ^ 2 / 4 - s)))).
    { apply (moment_le_ext _ _ _ _ (IH rest inside ltac:(lra))); [intros w | easy].
      unfold variance, c. rewrite two_less. replace (N - 2 - 1) with (N - 3) by ring. unfold Rdiv.
      ring. }
    eapply moment_le_ext; [apply moment_le_add with (2 := pair) (3 :=
      others) | intros w; unfold F; fold rest; cbv beta; ring | ring].
    apply (independent_groups G (fun k => k = i \/ k = j) (fun k => In k rest) X _ _ HX).
    + now intros k [-> | ->].
    + intros k member%second. tauto.
    + split; [apply pair |]. intros x w same. rewrite (same i), (same j); auto.
    + now apply function_of_spread.
  - intros w. cbv beta. unfold variance. fold N.
    pose proof (spread_by_pairs c l (fun k => X k w) (proj1 finite)) as regrouped.
    fold N in regrouped. rewrite scaled in regrouped.
    transitivity (- s / (N - 1) * ((1 + INR q) * spread l (fun k => X k w)) / N); [| field; lra].
    rewrite <- regrouped, <- total_mul. f_equal. apply total_congr. intros i _. unfold F.
    rewrite total_mul. field. lra.
Qed.

(** * The two tails *)

Variables (l : list T) (level : R).
Hypotheses (finite : within G l) (two : 2 <= size l) (positive : 0 < level).

Theorem bernstein_tail b : 0 < b -> 2 * size l * v * level <= b ^ 2 ->
  P (fun w => total (fun k => X k w) l + b + level / 3 <= size l * m) <= exp (- level).
Proof.
  intros radius wide. set (s := 2 * level / (b + 2 * level / 3)).
  set (u := b ^ 2 / (2 * size l * level)).
  assert (s * (b + 2 * level / 3) = 2 * level) by (unfold s; field; lra).
  assert (u * (2 * size l * level) = b ^ 2) by (unfold u; field; lra). assert (0 <= s < 3) by nra.
  eapply moment_le_tail; [apply (moment_le_shortfall s u l); trivial;
    apply (Rmult_le_reg_l (2 * size l * level)); nra |].
  intros w far. replace (_ + level) with (s * (b + level / 3)) by (unfold s, u; field; lra).
  rewrite total_mul, (total_congr _ (fun k => m * 1 + -1 * X k w)), total_add, !total_mul
    by (intros; ring).
  apply Rmult_le_compat_l; unfold size in far; lra.
Qed.

Theorem variance_tail a : 0 < a -> 2 * level <= (size l - 1) * a ^ 2 ->
  P (fun w => sqrt (variance l (fun k => X k w)) + a < sqrt v) <= exp (- level).
Proof.
  intros radius wide. destruct (Rle_dec (sqrt v) a) as [small | large].
  { rewrite P_impossible; [left; apply exp_pos |]. intros w.
    pose proof (sqrt_pos (variance l (fun k => X k w))). lra. }
  assert (square : sqrt v * sqrt v = v).
  { apply sqrt_sqrt, Rnot_lt_le. intros negative. rewrite sqrt_neg_0 in large; lra. }
  assert (exists q, size l - 1 <= 2 * INR q <= size l) as [q half].
  { rewrite size_length. destruct (Nat.Even_or_Odd (length l)) as [[q ->] | [q ->]]; exists q.
    all: rewrite ?plus_INR, mult_INR; simpl; lra. }
  set (s := 2 * a / sqrt v). assert (0 < s) by (apply Rdiv_lt_0_compat; lra).
  eapply moment_le_tail; [apply (moment_le_variance s q ltac:(lra) l finite); lra |]. intros w far.
  cbv beta.
  set (V := variance l _) in *. assert (V <= v - a * sqrt v).
  { pose proof (sqrt_pos V). destruct (Rle_dec 0 V) as [?%sqrt_sqrt |]; nra. }
  assert (v * (s ^ 2 / 4) = a ^ 2 /\ s * (a * sqrt v) = 2 * a ^ 2) as [].
  { unfold s. split; [rewrite <- square at 1 |]; field; lra. }
  assert (v * (s ^ 2 / 4 - s) + a ^ 2 <= - s * V) by nra. nra.
Qed.

Theorem maurer_pontil :
  P (fun w => m > total (fun k =>
    X k w) l / size l + sqrt (2 * variance l (fun k => X k w) * level / size l)
                  + 7 * level / (3 * (size l - 1)))
  <= 2 * exp (- level).
Proof.
  set (N := size l) in *. set (a := sqrt (2 * level / (N - 1))). set (r := sqrt (2 * level / N)).
  assert (0 < 2 * level / N <= 2 * level / (N - 1)).
  { split; [apply Rdiv_lt_0_compat | apply Rmult_le_compat_l, Rinv_le_contravar]; lra. }
  assert (0 < r <= a) by (split; [apply sqrt_lt_R0 | apply sqrt_le_1_alt]; lra).
  assert (Ha : a * a = 2 * level / (N - 1)) by (apply sqrt_sqrt; lra).
  assert (Hr : r * r = 2 * level / N) by (apply sqrt_sqrt; lra).
  set (d := Rmax (sqrt v) a).
  assert (sqrt v <= d /\ a <= d) by (split; [apply Rmax_l | apply Rmax_r]).
  assert (v <= d * d) by (pose proof (sqrt_pos v); destruct (Rle_dec 0 v) as [?%sqrt_sqrt |]; nra).
  assert (mean := bernstein_tail (N * (r * d)) ltac:(apply Rmult_lt_0_compat; nra)). fold N in mean.
  assert (spread := variance_tail a ltac:(lra)). fold N in spread.
  replace (2 * exp _) with (exp (- level) + exp (- level)) by ring.
  eapply Rle_trans, Rplus_le_compat; [eapply Rle_trans, P_or_le | apply mean | apply spread].
  - apply P_mono. intros w. set (V := variance l _). set (S := total _ l). intros missed.
    destruct (Rlt_dec (sqrt V + a) (sqrt v)); [now right | left].
    assert (d <= sqrt V + a) by (pose proof (sqrt_pos V); apply Rmax_lub; lra).
    replace (2 * V * level / N) with (2 * level / N * V) in missed by (field; lra).
    rewrite sqrt_mult_alt in missed by lra. fold r in missed.
    replace (7 * level / (3 * (N - 1))) with (7 / 6 * (a * a)) in missed
      by (rewrite Ha; field; lra).
    replace (S + N * (r * d) + level / 3) with (N * (S / N + r * d + r * r / 6))
      by (rewrite Hr; field; lra).
    apply Rmult_le_compat_l; nra.
  - replace ((N * (r * d)) ^ 2) with (N * N * (r * r) * (d * d)) by ring. rewrite Hr.
    replace (N * N * (2 * level / N)) with (2 * N * level) by (field; lra).
    assert (0 < N * level) by nra. nra.
  - replace (a ^ 2) with (a * a) by ring. rewrite Ha. right. field. lra.
Qed.

End Moments.
