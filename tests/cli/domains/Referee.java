import java.io.File;
import org.semanticweb.HermiT.Configuration;
import org.semanticweb.HermiT.Reasoner;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.profiles.OWL2DLProfile;

/** Prints an ontology's departures from OWL 2 DL, or else whether it is consistent and its unsatisfiable classes.
 * With a second argument it prints only whether it is consistent. */
class Referee {
    public static void main(String[] arguments) throws Exception {
        var ontology = OWLManager.createOWLOntologyManager().loadOntologyFromOntologyDocument(new File(arguments[0]));
        if (arguments.length > 1) {
            var lenient = new Configuration();
            lenient.ignoreUnsupportedDatatypes = true;
            System.out.println(new Reasoner(lenient, ontology).isConsistent() ? "consistent" : "inconsistent");
            return;
        }
        var violations = new OWL2DLProfile().checkOntology(ontology).getViolations();
        violations.forEach(violation -> System.out.println("not OWL 2 DL: " + violation));
        if (!violations.isEmpty()) {
            return;
        }
        var reasoner = new Reasoner(ontology);
        System.out.println(reasoner.isConsistent() ? "consistent" : "inconsistent");
        if (reasoner.isConsistent()) {
            reasoner.getUnsatisfiableClasses().getEntitiesMinusBottom()
                .forEach(named -> System.out.println("unsatisfiable: " + named));
        }
    }
}
